import * as z from 'zod';
import { fullMessage } from '../catalog/full-message.js';
import { readTextFile } from '../protocols/text-file.js';
import { REPORT_SCHEMA } from '../protocols/xila/report-form.js';
import { messageOf } from '../rpc/error.js';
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
    // The parser's own message may quote the file, which could be one with secrets in it.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position === undefined ? '' : `:${text.slice(0, Number(position)).split('\n').length}`;
    throw usage(`${file}${line}: not valid JSON`, HOW);
  }
}
