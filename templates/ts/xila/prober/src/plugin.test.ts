import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test } from 'node:test';
import { connectModule } from 'outrigger/testing';
import { plugin } from './plugin.js';

test('reports an error status', async () => {
  const server = createServer((_, response) => response.writeHead(503).end())
    .listen(0, '127.0.0.1')
    .unref();
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const module = await connectModule(plugin);
  const { run } = await module.call('probe', { target: { url } });
  assert.equal(run.findings[0]?.title, 'It answers with 503');
});
