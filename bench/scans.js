// A scan of real files beside the same rules in one process, and beside itself with ten times the files.
import { deepStrictEqual } from 'node:assert';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { timed, timedScan } from './command.js';
import { gatherCorpus, multiply } from './corpus.js';
import { printTable } from './report.js';
import { interleave, median, medianOf } from './rounds.js';

const FILES = 20_000;
const TIMES = 10;
const ROUNDS = 3;
const NAMES = {
  scan: 'outrigger scan --only secrets',
  secretlint: "secretlint's preset in a loop, profiler off",
  module: "the module's own code in a loop",
};

/** @type {(name: string, folder: string) => ReturnType<typeof timed>} */
const loop = (name, folder) => {
  const run = timed(process.execPath, [fileURLToPath(new URL(`peers/loop/${name}.js`, import.meta.url)), folder]);
  if (!run.stdout) throw new Error(`the ${name} loop failed: ${run.stderr}`);
  return run;
};

/** @param {string} corpus @param {string} larger */
async function compare(corpus, larger) {
  const mebibytes = Math.round(gatherCorpus(corpus, FILES) / 2 ** 20);
  /** @type {string[]} */
  const expected = JSON.parse(loop('module', corpus).stdout).sort();
  /** @type {number[]} */
  const peaks = [];
  const scan = () => {
    const { seconds, report, peakMebibytes } = timedScan([corpus, '--only', 'secrets']);
    const found = report.findings.map(({ id, locations: [{ path, offset } = {}] = [] }) => `${path} ${id} ${offset}`);
    deepStrictEqual(found.sort(), expected);
    peaks.push(peakMebibytes);
    return seconds;
  };
  const entrants = [
    { name: NAMES.scan, sample: scan },
    { name: NAMES.secretlint, sample: () => loop('secretlint', corpus).seconds },
    { name: NAMES.module, sample: () => loop('module', corpus).seconds },
  ];
  const results = await interleave(entrants, ROUNDS);
  const name = `${FILES} files, ${mebibytes} MiB, the same ${expected.length} findings`;
  printTable({ name, unit: 's' }, results, NAMES.secretlint);

  multiply(corpus, larger, TIMES);
  const { seconds, report, peakMebibytes } = timedScan([larger, '--only', 'secrets']);
  deepStrictEqual(report.findings.length, TIMES * expected.length);
  const [before, after] = [median(peaks), peakMebibytes].map(Math.round);
  console.log(
    `  ${TIMES} times the files, once: ${seconds.toFixed(1)} s; the host's peak goes from ${before} to ${after} MiB`,
  );

  const ours = medianOf(results, NAMES.scan);
  return [
    { name: "A scan's time, to secretlint's in a loop", ratio: ours / medianOf(results, NAMES.secretlint), most: 1.5 },
    { name: "  to the module's own code in a loop", ratio: ours / medianOf(results, NAMES.module), most: 1.5 },
    { name: 'Ten times the files: time', ratio: seconds / ours, most: 11 },
    { name: "Ten times the files: the host's peak memory", ratio: peakMebibytes / median(peaks), most: 1.5 },
  ];
}

export async function compareScans() {
  const folder = mkdtempSync(join(tmpdir(), 'scans-'));
  return compare(join(folder, 'once'), join(folder, 'larger')).finally(() => rmSync(folder, { recursive: true }));
}
