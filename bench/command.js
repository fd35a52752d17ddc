import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { env } from './child.js';

export const CLI = fileURLToPath(new URL('../dist/lib/cli.js', import.meta.url));

/** Makes a Node process report its own peak, which leaves out its children. */
const REPORT_PEAK = `data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

/** Runs a command to its end. @param {string} command @param {string[]} args */
export function timed(command, args) {
  const began = performance.now();
  const { stdout, stderr, error } = spawnSync(command, args, { env, encoding: 'utf8', maxBuffer: Infinity });
  if (error) throw error;
  return { seconds: (performance.now() - began) / 1000, stdout, stderr };
}

/** Runs `outrigger scan`, and requires it to be complete. @param {string[]} args */
export function timedScan(args) {
  const { seconds, stdout, stderr } = timed(process.execPath, [
    ...['--import', REPORT_PEAK, CLI, 'scan'],
    ...[...args, '--format', 'json'],
  ]);
  /** @type {import('outrigger').Report} */
  const report = JSON.parse(stdout);
  if (!report.complete) throw new Error(`the scan is incomplete: ${JSON.stringify(report.problems.slice(0, 3))}`);
  return { seconds, report, peakMebibytes: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024 };
}
