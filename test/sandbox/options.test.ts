import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { createPlugin, defineProtocol } from 'outrigger';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { closeAndCheckLeaks, fails, launch } from '../support/kernel.js';
import { processes } from '../support/leaks.js';
import { BACKENDS, needsSandbox } from '../support/sandbox.js';

closeAndCheckLeaks();

const OUTER = tmpdir();
const evaluator = defineProtocol({
  name: 'evaluator',
  version: 1,
  framing: 'lines',
  handshake: false,
  farewell: false,
  methods: { run: { params: z.string(), result: z.unknown() } },
});
const SOURCE = `#!/usr/bin/env node
require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, params } = JSON.parse(line);
  const answer = (member) => console.log(JSON.stringify({ jsonrpc: '2.0', id, ...member }));
  try { answer({ result: eval(params) }) } catch ({ message }) { answer({ error: { code: 1, message, data: [message] } }) }
});
`;

function start(options, args = []) {
  const dir = mkdtempSync(join(OUTER, 'evaluator-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const file = join(dir, 'main.cjs');
  writeFileSync(file, SOURCE, { mode: 0o755 });
  return Object.assign(launch(evaluator, { command: ['./main.cjs', ...args], dir, ...options }), { file });
}

const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

describe.each([...BACKENDS, 'off'])('with the sandbox %s', (sandbox) => {
  test('a pinned program that changes between two starts is not started again', async () => {
    await needsSandbox(sandbox);
    const plugin = start({ sandbox, digest: digestOf(SOURCE) });
    await fails(plugin.call('run', 'process.exit(7)'), 'died', 'code 7');
    appendFileSync(plugin.file, '\n');
    const error = await fails(plugin.call('run', '1'), 'setup', `pinned to ${digestOf(SOURCE)}`);
    expect(error.message).toContain(digestOf(readFileSync(plugin.file)));
  });

  test('a secret reaches the plugin, and no command line, log or error', async () => {
    await needsSandbox(sandbox);
    const secret = `${randomUUID()}\n"${randomUUID()}`;
    vi.stubEnv('MADE_UP', secret);
    onTestFinished(() => vi.unstubAllEnvs());
    const plugin = start({ sandbox, permissions: { secrets: ['MADE_UP'] }, limits: { restarts: 1 } });
    expect(await plugin.call('run', 'process.env.MADE_UP')).toBe(secret);
    const seen = [
      processes(),
      await fails(plugin.call('run', 'throw new Error(process.env.MADE_UP)'), 'answer', '[secret]'),
      await fails(plugin.call('run', "console.log('x'.repeat(100) + process.env.MADE_UP)"), 'protocol', '[secret]'),
      await fails(plugin.call('run', 'console.error(process.env.MADE_UP); process.exit(1)'), 'died', '[secret]'),
      await fails(plugin.call('run', '1'), 'crash-loop', '[secret]'),
      plugin.log.lines,
    ];
    expect(plugin.log.lines).toContain('[secret]');
    for (const part of secret.split('\n"')) expect(inspect(seen, { depth: 9 })).not.toContain(part.slice(0, 12));
  });

  test('arguments and variables arrive as they are, whatever they hold', async () => {
    await needsSandbox(sandbox);
    const unit = fc.constantFrom("'", '"', '\\', '$(id)', '`id`', '\n', '\n}\n', ' ', '*', '#', 'é', '𝄞', '%s', 'a');
    const texts = fc.sample(fc.string({ unit }), { seed: 3, numRuns: 100 });
    const plugin = start({ sandbox, env: Object.fromEntries(texts.map((text, index) => [`V${index}`, text])) }, texts);
    const code = '[process.argv.slice(2, -1), Array.from({ length: 100 }, (_, index) => process.env["V" + index])]';
    expect(await plugin.call('run', code)).toEqual([texts, texts]);
  });

  test('a grant of a missing path or an unset secret is an error', async () => {
    await needsSandbox(sandbox);
    await fails(
      start({ sandbox, permissions: { secrets: ['NOT_SET_ANYWHERE'] } }).call('run', '1'),
      'setup',
      'is not set',
    );
    if (sandbox === 'off') return;
    await fails(
      start({ sandbox, permissions: { read: ['/no/such/path'] } }).call('run', '1'),
      'setup',
      'does not exist',
    );
  });
});

test.each(BACKENDS)(
  'under %s, running out of memory is named, and the next call gets a new process',
  async (sandbox) => {
    await needsSandbox(sandbox);
    const plugin = start({ sandbox, permissions: { memory: 256 * 1024 * 1024 } });
    const runaway = 'for (const all = []; ; ) all.push(new Array(100_000).fill(0.5))';
    const error = await fails(plugin.call('run', runaway), 'died', 'its memory limit is 256 MiB');
    expect(error.hint).toContain('permissions.memory');
    expect(await plugin.call('run', '1 + 1')).toBe(2);
  },
);

test.each([
  [{ sandbox: 'none' }, 'there is no sandbox "none"'],
  [{ permissions: { net: true } }, 'there is no permission "net"'],
  [{ permissions: { network: 'no' } }, 'permissions.network must be a boolean'],
  [{ permissions: { read: '/data' } }, 'permissions.read must be a list'],
  [{ permissions: { write: [''] } }, 'none of them empty'],
  [{ permissions: { secrets: ['TOKEN=made-up'] } }, /^permissions.secrets\[0\] is not the name of a variable$/],
  [{ env: { 'A;B': '' } }, 'is not the name of a variable'],
  [{ digest: 'abc' }, '64 hex digits'],
])('%j is refused', (options, message) => {
  expect(() => createPlugin(evaluator, { command: ['node'], ...options })).toThrow(message);
});
