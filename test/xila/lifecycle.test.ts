import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { createPlugin, defineProtocol } from 'outrigger';
import { xila } from 'outrigger/xila';
import { expect, test } from 'vitest';
import { checkLeaks, marker } from '../support/leaks.js';
import { USUAL_SANDBOX } from '../support/sandbox.js';
import { folder, rawModule, scan, sdkModule, statuses } from '../support/scan.js';

checkLeaks();

type Message = { method: string; id?: number; params: object };

async function scanWith(answers: object, traits = {}) {
  const messages: Message[] = [];
  const modules = [folder(rawModule('m', 'analyzer', answers, traits))];
  const onLog = (_: string, line: string): void => void messages.push(JSON.parse(line));
  const report = await scan(folder({ 'a.json': '{}' }), { modules, only: ['m'], jobs: 1, onLog });
  return { report, messages, methods: messages.map(({ method }) => method) };
}

test('a module hears initialize, accepts, analyze, shutdown and exit, in that order', async () => {
  const id = expect.any(Number);
  const digest = `sha256:${createHash('sha256').update('{}').digest('hex')}`;
  const component = {
    path: 'a.json',
    size: 2,
    digest,
    media_type: 'application/json',
    tags: ['text', 'config-file'],
    depth: 0,
    parent_digest: null,
  };
  expect((await scanWith({})).messages).toEqual([
    {
      method: 'initialize',
      id,
      params: { host_name: 'outrigger', host_version: expect.any(String), schema: 'xila/v1', config: {} },
    },
    { method: 'accepts', id, params: { component } },
    { method: 'analyze', id, params: { component: { ...component, content: 'e30=' } } },
    { method: 'shutdown', id, params: {} },
    { method: 'exit', params: {} },
  ]);
});

test('content is not sent to a module that declines it', async () => {
  const { methods } = await scanWith({ accepts: { result: { accepted: false } } });
  expect(methods).toEqual(['initialize', 'accepts', 'shutdown', 'exit']);
});

test('a module that consumes nothing in the build is never started', async () => {
  expect((await scanWith({}, { consumes: ['executable'] })).methods).toEqual([]);
});

test.each([
  [{ result: { id: 'other', schema: 'xila/v1' } }, 'the id "other", and its manifest says "m"'],
  [{ result: { id: 'm', schema: 'xila/v2' } }, 'it speaks "xila/v2"'],
  [{ error: { code: -32001, message: 'no' } }, 'schema mismatch'],
])('a module that answers initialize with %j gets no work', async (initialize, cause) => {
  const { report, methods } = await scanWith({ initialize });
  expect(methods).not.toContain('accepts');
  expect(statuses(report).m).toBe('failed');
  expect(report.problems).toMatchObject([{ plugin: 'm', message: expect.stringContaining(cause) }]);
});

test.each([
  [{ error: { code: -32000, message: 'no' } }, 'the module panicked'],
  [{ error: { code: -32002, message: 'no' } }, 'unsupported method'],
  [{ result: { findings: [{ id: 'r', severity: 'grave', title: '' }] } }, 'findings.0.severity'],
])('the answer %j is a problem that says so', async (analyze, cause) => {
  const { report } = await scanWith({ analyze });
  expect(report.problems).toMatchObject([{ plugin: 'm', path: 'a.json', message: expect.stringContaining(cause) }]);
});

test('null stands for an empty list or an absent field, and unknown fields are ignored', async () => {
  const { report } = await scanWith({ analyze: { result: { findings: null, signals: null, novel: 1 } } });
  expect([statuses(report).m, report.problems]).toEqual(['ran', []]);
});

test('the SDK answers -32000, -32001 and -32002, and keeps serving', async () => {
  const dir = join(folder(sdkModule('m', 'detector', `evaluate() { throw new Error('broke'); }`)), 'm');
  const unchecked = defineProtocol({
    name: 'xila',
    version: 'v1',
    methods: xila.methods,
    handshake: false,
    farewell: false,
  });
  const plugin = createPlugin(unchecked, { sandbox: USUAL_SANDBOX, dir, command: ['node', 'main.mjs', marker()] });
  const initialize = (schema: string) => plugin.call('initialize', { host_name: 'test', host_version: '0', schema });
  try {
    await expect(initialize('xila/v2')).rejects.toMatchObject({ rpcCode: -32001 });
    await expect(plugin.call('evaluate', { findings: [], signals: [] })).rejects.toMatchObject({ rpcCode: -32000 });
    await expect(plugin.call('probe', { target: { url: '' } })).rejects.toMatchObject({ rpcCode: -32002 });
    expect(await initialize('xila/v1')).toMatchObject({ id: 'm', kind: 'detector' });
  } finally {
    await plugin.close();
  }
});
