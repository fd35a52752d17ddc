export const ROUNDS = 7;
export const ROUND_MILLISECONDS = 350;
const WARM_UP_MILLISECONDS = 800;

/** @typedef {{ name: string, rates: number[] }} Result */

/**
 * Calls per second, with `inFlight` calls open at all times.
 *
 * @param {{ name: string, trial: import('./measures.js').Trial }} entrant
 * @param {number} inFlight
 * @param {number} milliseconds
 */
async function rate({ name, trial }, inFlight, milliseconds) {
  const start = performance.now();
  let calls = 0;
  const keepCalling = async () => {
    do {
      if (!(await trial.step(calls++))) throw new Error(`${name} gave a wrong answer`);
    } while (performance.now() - start < milliseconds);
  };
  await Promise.all(Array.from({ length: inFlight }, keepCalling));
  return (calls * 1000) / (performance.now() - start);
}

/**
 * Runs the peers in turn, with another one first in each round, so that a noisy moment favours none.
 *
 * @param {import('./peer.js').Peer[]} peers
 * @param {import('./measures.js').Measure} measure
 * @returns {Promise<Result[]>}
 */
export async function compare(peers, { open, inFlight }) {
  const entrants = peers.flatMap((peer) => {
    const trial = open(peer);
    return trial ? [{ name: peer.name, trial, rates: /** @type {number[]} */ ([]) }] : [];
  });
  try {
    // The first call waits for the child to start, which must not use up the warm-up.
    for (const entrant of entrants) await rate(entrant, 1, 0);
    for (const entrant of entrants) await rate(entrant, inFlight, WARM_UP_MILLISECONDS);
    for (let round = 0; round < ROUNDS; round++) {
      const first = round % entrants.length;
      for (const entrant of [...entrants.slice(first), ...entrants.slice(0, first)]) {
        entrant.rates.push(await rate(entrant, inFlight, ROUND_MILLISECONDS));
      }
    }
    return entrants;
  } finally {
    await Promise.all(entrants.map(({ trial }) => trial.close()));
  }
}
