// Node's own channel with its default JSON serialisation, and just enough on top to match answers to calls.
import { fork as forkProcess } from 'node:child_process';
import { env, stop, watched } from '../../child.js';

/**
 * @template Input, Output
 * @param {(id: number, input: Input) => object} toMessage
 * @returns {import('../../peer.js').Connection<Input, Output>}
 */
function connect(toMessage) {
  const child = watched(forkProcess(new URL('child.js', import.meta.url), { env, execArgv: [] }));
  /** @type {Map<number, (result: Output) => void>} */
  const open = new Map();
  let nextId = 0;
  child.on('message', (/** @type {{ id: number, result: Output }} */ { id, result }) => {
    open.get(id)?.(result);
    open.delete(id);
  });
  return {
    call: (input) =>
      new Promise((resolve) => {
        open.set(++nextId, resolve);
        child.send(toMessage(nextId, input));
      }),
    close: () => stop(child),
  };
}

/** @type {import('../../peer.js').Peer} */
export const fork = {
  name: 'child_process.fork',
  echo: () => connect((id, greeting) => ({ id, greeting })),
  bytes: () => connect((id, bytes) => ({ id, content: bytes.toString('base64') })),
};
