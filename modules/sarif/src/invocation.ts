import type { Report } from 'outrigger/xila';
import { plain } from './text.js';

/** Says what the results do not cover. */
export function invocationOf({ complete, problems, plugins }: Report, kept: number, total: number): object {
  const failures = problems.map(({ code, message, plugin, path }) => notice('error', code, [plugin, path, message]));
  const absences = plugins
    .filter(({ status }) => status === 'skipped' || status === 'failed')
    .map(({ id, status, reason }) => notice(status === 'failed' ? 'error' : 'warning', status, [id, status, reason]));
  const cut = `Only the ${kept} most severe of ${total} results are listed. The JSON report has them all.`;
  return {
    executionSuccessful: complete,
    toolExecutionNotifications: [
      ...(kept < total ? [notice('warning', 'truncated', [cut])] : []),
      ...failures,
      ...absences,
    ],
  };
}

function notice(level: string, id: string, parts: readonly (string | undefined)[]): object {
  const text = parts.flatMap((part) => (part ? [plain(part)] : [])).join(': ');
  return { level, descriptor: { id }, message: { text } };
}
