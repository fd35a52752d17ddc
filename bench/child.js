import { once } from 'node:events';

/** Outrigger passes on little more than this, and inherited variables such as NODE_OPTIONS change Node's speed. */
export const env = { PATH: process.env.PATH ?? '' };

/** @param {import('node:child_process').ChildProcess} child */
export function stop(child) {
  const exited = once(child, 'exit');
  child.kill();
  return exited;
}

/**
 * Fails the run if `child` ends before `stop`: the peers without timeouts would wait for it for ever.
 *
 * @template {import('node:child_process').ChildProcess} Child
 * @param {Child} child
 */
export function watched(child) {
  return child.on('exit', (code, signal) => {
    if (!child.killed) throw new Error(`${child.spawnargs.join(' ')} ended with ${code ?? signal}`);
  });
}
