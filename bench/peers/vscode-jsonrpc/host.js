import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { env, stop, watched } from '../../child.js';

function connect() {
  const script = fileURLToPath(new URL('child.js', import.meta.url));
  const child = watched(spawn(process.execPath, [script], { env, stdio: ['pipe', 'pipe', 'inherit'] }));
  const connection = createMessageConnection(child.stdout, child.stdin);
  connection.listen();
  return { connection, close: () => stop(child) };
}

/** @type {import('../../peer.js').Peer} */
export const vscodeJsonrpc = {
  name: 'vscode-jsonrpc',
  echo() {
    const { connection, close } = connect();
    return { call: (greeting) => connection.sendRequest('echo', greeting), close };
  },
  bytes() {
    const { connection, close } = connect();
    return { call: (bytes) => connection.sendRequest('bytes', { content: bytes.toString('base64') }), close };
  },
};
