import { createMessageConnection } from 'vscode-jsonrpc/node';
import { summarize } from '../../summarize.js';

const connection = createMessageConnection(process.stdin, process.stdout);
connection.onRequest('echo', (greeting) => greeting);
connection.onRequest('bytes', ({ content }) => summarize(Buffer.from(content, 'base64')));
connection.listen();
