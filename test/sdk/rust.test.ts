import { createHash } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { start } from '../support/cli.js';
import { read, region, said, sync } from '../support/insitu.js';
import { needs } from '../support/needs.js';
import { folder, scan } from '../support/scan.js';

const SDK = fileURLToPath(new URL('../../sdk/rust', import.meta.url));
const TARGET = fileURLToPath(new URL('../../node_modules/.cache/rust-sdk', import.meta.url));
const COMPILING = { timeout: 600_000 };

async function cargo(...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await start([needs('cargo'), ...args], {
    cwd: SDK,
    env: { CARGO_TARGET_DIR: TARGET },
  }).ended;
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

async function example(name: string): Promise<Buffer> {
  await cargo('build', '--example', name);
  return readFileSync(join(TARGET, 'debug/examples', name));
}

test("the SDK's own tests pass", COMPILING, async () => {
  expect(await cargo('test')).toContain('every_vector_holds_whole_and_a_byte_at_a_time ... ok');
});

test('a detector runs calls at once, and a panic or an oversized answer fails one file', COMPILING, async () => {
  const program = await example('unruly_detector');
  const expected_digest = `sha256:${createHash('sha256').update(program).digest('hex')}`;
  const runtime = { type: 'subprocess', path: './program', expected_digest };
  const modules = folder({
    'unruly/program': program,
    'unruly/manifest.toml': stringify({ plugin: { id: 'unruly', version: '1.0.0', type: 'detector', runtime } }),
  });
  chmodSync(join(modules, 'unruly/program'), 0o755);
  const build = folder({ a: 'panic', b: 'overflow', c: 'fail', d: 'meet one', e: 'meet two' });

  const { findings, problems } = await scan(build, { modules: [modules], only: ['unruly'] });

  expect(findings.map(({ title }) => title).sort()).toEqual(['meet one', 'meet two']);
  expect(Object.fromEntries(problems.map(({ path, message }) => [path, message]))).toEqual({
    a: expect.stringContaining('panicked: as ordered'),
    b: expect.stringContaining('over the limit'),
    c: expect.stringContaining('failed as ordered'),
  });
});

test('an extension serves every kind, and is re-entered while it waits for a callback', COMPILING, async () => {
  const kinds = { read: 'transform', motto: 'resource', loud: 'renderer', notes: 'validator' };
  const root = folder({
    'insitu.toml': stringify({ extensions: [{ path: 'unruly' }] }),
    'unruly/program': await example('unruly_extension'),
    'unruly/insitu-extension.toml': stringify({
      name: 'unruly',
      version: '1.0.0',
      permissions: ['fs:read:motto.txt', 'resource:read:motto'],
      extension: { command: ['./program'] },
      capabilities: [
        ...Object.entries(kinds).map(([name, kind]) => ({ name, kind })),
        { name: 'fill', kind: 'transform', params_schema: { required: ['bytes'] } },
      ],
    }),
    'motto.txt': 'héllo',
    'a.md': region('read', 'from = ["resource:motto"]'),
    'b.md': region('materialize', 'source = "motto"\nrenderer = "loud"'),
  });
  chmodSync(join(root, 'unruly/program'), 0o755);

  expect(said(await sync(root))).toEqual(['reported', 'returned']);
  expect(read(root)).toContain('\nhéllo\n');
  expect(read(root, 'b.md')).toContain('\nHÉLLO\n');
});
