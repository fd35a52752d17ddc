import type { Report } from 'outrigger/xila';
import { plain } from './text.js';

/** Says what the results do not cover. */
export function invocationOf({ complete, problems, plugins }: Report, kept: number, total: number): object {
  const failures = problems.map(({ code, message, plugin, path }) => notice('error', code, [plugin, path, message]));
  // A plugin that failed is among the problems already.
  const skips = plugins
    .filter(({ status }) => status === 'skipped')
    .map(({ id, status, reason }) => notice('warning', status, [id, status, reason]));
  const cut = `Only the ${kept} most severe of ${total} results are listed. The JSON report has them all.`;
  return {
    executionSuccessful: complete,
    toolExecutionNotifications: [
      ...(kept < total ? [notice('warning', 'truncated', [cut])] : []),
      ...failures,
      ...skips,
    ],
  };
}

function notice(level: string, id: string, parts: readonly (string | undefined)[]): object {
  const text = parts.flatMap((part) => (part ? [plain(part)] : [])).join(': ');
  return { level, descriptor: { id }, message: { text } };
}
