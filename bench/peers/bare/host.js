import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { env } from '../../child.js';

export const ANSWER = fileURLToPath(new URL('answer.cjs', import.meta.url));

/**
 * Milliseconds from `began` to the first answer of a command that ends in answer.cjs.
 *
 * @param {string[]} command
 * @param {number} began
 */
export async function firstAnswer([file = '', ...args] = [process.execPath, ANSWER], began = performance.now()) {
  // Without SHLVL, a bash whose stdin is a socket reads ~/.bashrc, which would count against sandbox-runtime.
  const child = spawn(file, args, { env: { ...env, SHLVL: '1' }, stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  child.stdin.write('{"id":1}\n');
  const [answer] = await Promise.race([once(child.stdout, 'data'), closed]);
  const milliseconds = performance.now() - began;
  child.stdin.end();
  await closed;
  if (!String(answer).includes('"up"')) throw new Error(`${file} did not answer`);
  return milliseconds;
}
