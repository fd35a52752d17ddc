// The least that a Node process can do to answer a request: no import, and no event loop.
const { readSync, writeSync } = require('node:fs');

const request = Buffer.alloc(256);
const { id } = JSON.parse(request.toString('utf8', 0, readSync(0, request)));
writeSync(1, `${JSON.stringify({ jsonrpc: '2.0', id, result: 'up' })}\n`);
readSync(0, request);
