import { availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os';

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** @param {number} value */
const whole = (value) => Math.round(value).toLocaleString('en-US');

export function describeMachine() {
  const hardware = `${cpus()[0]?.model}, ${availableParallelism()} cores, ${whole(totalmem() / 2 ** 30)} GiB`;
  return `${hardware}; ${type()} ${release()} ${process.arch}; Node ${process.version}; load ${loadavg()[0]?.toFixed(1)}`;
}

/**
 * @param {import('./measures.js').Measure} measure
 * @param {import('./rounds.js').Result[]} results
 * @param {string} baseline The peer whose ratio is 1.
 */
export function table({ name, unit }, results, baseline) {
  const base = median(results.find((result) => result.name === baseline)?.rates ?? []);
  /** @type {(label: string, ...cells: string[]) => string} */
  const row = (label, ...cells) => label.padEnd(32) + cells.map((cell) => cell.padStart(18)).join('');
  const rows = results.map(({ name, rates }) => {
    const range = `${whole(Math.min(...rates))}–${whole(Math.max(...rates))}`;
    return row(`  ${name}`, whole(median(rates)), (median(rates) / base).toFixed(2), range);
  });
  return [row(name, unit, 'ratio', 'range'), ...rows].join('\n');
}
