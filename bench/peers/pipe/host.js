// What the pipes alone cost: one write a call, echoed as it is, with no JSON and no dispatch.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { env, stop, watched } from '../../child.js';

/** @type {import('../../peer.js').Peer} */
export const pipe = {
  name: 'raw pipe echo, no JSON',
  echo() {
    const script = fileURLToPath(new URL('child.js', import.meta.url));
    const child = watched(spawn(process.execPath, [script], { env, stdio: ['pipe', 'pipe', 'inherit'] }));
    /** @type {((greeting: import('../../peer.js').Greeting) => void)[]} */
    const open = [];
    let rest = '';
    child.stdout.on('data', (chunk) => {
      const lines = (rest + chunk.toString('latin1')).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) {
        const space = line.indexOf(' ');
        open.shift()?.({ n: Number(line.slice(0, space)), text: line.slice(space + 1) });
      }
    });
    return {
      call: ({ n, text }) =>
        new Promise((resolve) => {
          open.push(resolve);
          child.stdin.write(`${n} ${text}\n`, 'latin1');
        }),
      close: () => stop(child),
    };
  },
};
