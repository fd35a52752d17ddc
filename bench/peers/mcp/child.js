import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { summarize } from '../../summarize.js';
import { maxBufferSize } from './limit.js';

const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize });
transport.onmessage = (message) => {
  if (!('method' in message && 'id' in message)) return;
  const { id, method, params = {} } = message;
  const result = method === 'echo' ? params : { summary: summarize(Buffer.from(String(params.content), 'base64')) };
  transport.send({ jsonrpc: '2.0', id, result });
};
await transport.start();
