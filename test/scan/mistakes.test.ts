import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outrigger } from '../support/cli.js';
import { checkLeaks } from '../support/leaks.js';
import { flagger, folder, rawModule, scan } from '../support/scan.js';
import { githubToken, noise } from '../support/secrets.js';

checkLeaks();

test("a plugin's dependency cannot replace a bundled module", async () => {
  const modules = folder({
    ...flagger('mine'),
    ...rawModule('secrets', 'analyzer', {}, { at: 'mine/node_modules/other' }),
  });
  const { findings } = await scan(folder({ a: githubToken() }), { modules: [modules], only: ['secrets'] });
  expect(findings).toMatchObject([{ id: 'github-token' }]);
});

test.each([
  ['--output', 'an input'],
  ['--trace', 'not a trace'],
])('%s does not write over the build', async (flag, words) => {
  const build = join(folder({ app: 'precious' }), 'app');
  expect(await outrigger(['scan', build, flag, build])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(words),
  });
  expect(readFileSync(build, 'utf8')).toBe('precious');
});

test('an input that --only leaves unused gets a warning', async () => {
  const warnings = [];
  await scan(folder({ a: 'a' }), {
    only: ['secrets'],
    rules: [folder()],
    onWarning: (warning) => warnings.push(warning),
  });
  expect(warnings).toEqual(['--rules is unused, because "yara" was not picked']);
});

test('a key in the path of a URL stays out of the report, though no rule knows it', async () => {
  const text = `https://api.example.com/v3/${noise(32, 1, 'abcdef0123456789')} https://api.example.com/p;key=made-up/CanvasRenderingContext2D`;
  const { signals } = await scan(folder({ a: text }), { only: ['endpoints'] });
  expect(signals.filter(({ type }) => type === 'url').map(({ value }) => value)).toEqual([
    'https://api.example.com/p/CanvasRenderingContext2D',
    'https://api.example.com/v3/****',
  ]);
});
