import { randomBytes } from 'node:crypto';
import { summarize } from './summarize.js';

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {string} unit Of one call, per second.
 * @property {number} inFlight
 * @property {(peer: import('./peer.js').Peer) => Trial | undefined} open Nothing, if the peer cannot do this job.
 */

/**
 * @typedef {object} Trial
 * @property {(n: number) => Promise<boolean>} step Makes call number `n`, and says whether the answer was right.
 * @property {() => Promise<unknown>} close
 */

const TEXT = 'Hello from the host';
const PAYLOADS = [randomBytes(1024 * 1024), randomBytes(1024 * 1024)];

/** @type {Measure['open']} */
function echo(peer) {
  const connection = peer.echo?.();
  if (!connection) return undefined;
  return {
    async step(n) {
      const answer = await connection.call({ n, text: TEXT });
      return answer.n === n && answer.text === TEXT;
    },
    close: connection.close,
  };
}

/** @type {Measure['open']} */
function bytes(peer) {
  const connection = peer.bytes?.();
  if (!connection) return undefined;
  return {
    async step(n) {
      const payload = /** @type {Buffer} */ (PAYLOADS[n % PAYLOADS.length]);
      return (await connection.call(payload)) === summarize(payload);
    },
    close: connection.close,
  };
}

/** @type {Measure[]} */
export const measures = [
  { name: 'Small calls, one at a time', unit: 'calls/s', inFlight: 1, open: echo },
  { name: 'Small calls, 64 in flight', unit: 'calls/s', inFlight: 64, open: echo },
  { name: '1 MiB payloads, bytes to bytes', unit: 'MiB/s', inFlight: 1, open: bytes },
];
