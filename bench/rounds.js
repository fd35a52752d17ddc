/** @typedef {{ name: string, median: number, least: number, most: number }} Result */

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/**
 * Samples the entrants in turn, with another one first in each round, so that a noisy moment favours none.
 *
 * @param {{ name: string, sample: () => number | Promise<number> }[]} entrants
 * @param {number} rounds
 * @returns {Promise<Result[]>}
 */
export async function interleave(entrants, rounds) {
  const sampled = entrants.map((entrant) => ({ ...entrant, values: /** @type {number[]} */ ([]) }));
  for (let round = 0; round < rounds; round++) {
    const first = round % sampled.length;
    for (const { sample, values } of [...sampled.slice(first), ...sampled.slice(0, first)]) values.push(await sample());
  }
  return sampled.map(({ name, values }) => ({
    name,
    median: median(values),
    least: Math.min(...values),
    most: Math.max(...values),
  }));
}

/** The median of one entrant. @param {Result[]} results @param {string} name */
export const medianOf = (results, name) => results.find((result) => result.name === name)?.median ?? Number.NaN;
