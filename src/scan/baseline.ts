import * as z from 'zod';
import { lineAt, readTextFile } from '../protocols/text-file.js';
import { REPORT_SCHEMA } from '../protocols/xila/report-form.js';
import { fullMessage, messageOf } from '../rpc/error.js';
import { usage } from '../rpc/options.js';
import { describeIssues } from '../rpc/schema.js';
import { BASELINE_BYTES } from './limits.js';

const HOW = 'A baseline is the output of an earlier scan with --format json.';

const known = z.array(z.object({ fingerprint: z.string() }));
const baseline = z.object({ schema: z.literal(REPORT_SCHEMA), findings: known, baselined: known.default([]) });

/** The fingerprints in an earlier report. Those that it had baselined count too, so that it can take its baseline's place. */
export function readBaseline(file: string): Set<string> {
  const checked = baseline.safeParse(readJson(file));
  if (!checked.success) throw usage(`${file} is not a report: ${describeIssues(checked.error.issues)}`, HOW);
  return new Set([...checked.data.findings, ...checked.data.baselined].map(({ fingerprint }) => fingerprint));
}

function readJson(file: string): unknown {
  let text: string;
  try {
    text = readTextFile(file, BASELINE_BYTES);
  } catch (error) {
    throw usage(fullMessage(error), HOW);
  }
  if (text.trim() === '')
    throw usage(`${file} is empty`, `${HOW} A shell's ">" empties a file before the scan reads it: use --output.`);
  try {
    return JSON.parse(text);
  } catch (error) {
    const { offset, cause } = flawOf(text, messageOf(error));
    throw usage(`${file}${offset < 0 ? '' : `:${lineAt(text, offset)}`}: not valid JSON${cause && `: ${cause}`}`, HOW);
  }
}

/** The parser's message is not passed on whole: it may quote the file, which could be one with secrets in it. */
function flawOf(text: string, message: string): { offset: number; cause: string } {
  const [, cause = '', position = ''] = /^([^"]+?)(?: in JSON)? at position (\d+)/.exec(message) ?? [];
  const end = text.trimEnd().length;
  if (message.startsWith('Unexpected end') || Number(position) >= end) return { offset: end, cause: 'it is cut short' };
  if (position) return { offset: Number(position), cause: cause.replace(/^./, (first) => first.toLowerCase()) };
  // For a stray character there is no position, only the ten characters on each side.
  const [, stray, cut, around = ''] = /^Unexpected token '(.)', (\.{3})?"(.*)"/s.exec(message) ?? [];
  if (!stray) return { offset: -1, cause: '' };
  return {
    offset: text.indexOf(around) + (cut ? 10 : around.indexOf(stray)),
    cause: `unexpected ${JSON.stringify(stray)}`,
  };
}
