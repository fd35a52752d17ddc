import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { outrigger, scanAsJson, start } from '../support/cli.js';
import { region } from '../support/insitu.js';
import { needs } from '../support/needs.js';
import { needsSandbox } from '../support/sandbox.js';
import { folder } from '../support/scan.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PROGRAMS = { ts: 'npm', go: 'go', python: 'python3', rust: 'cargo' };
const PAIRS = [
  'ts xila',
  'ts arbitraitor',
  'ts insitu',
  'go xila',
  'python xila',
  'python insitu',
  'rust arbitraitor',
  'rust insitu',
];
const BUILD_TIMEOUT = 300_000;
/** The commands get a user's environment, and not that of the npm script which runs the tests. */
const env = {
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => /^npm_(?!config_(?:registry|cache|userconfig))/i.test(name))
      .map((name) => [name, undefined]),
  ),
  npm_config_prefer_offline: 'true',
  CARGO_TARGET_DIR: join(ROOT, 'node_modules/.cache/rust-sdk'),
};

/** Makes a plugin in a folder with a space in its path, and types the commands that it prints. */
async function made(lang: string, protocol: string, kind?: string): Promise<{ root: string; dir: string }> {
  needs(PROGRAMS[lang]);
  await needsSandbox('auto');
  const root = folder();
  const { status, stdout, stderr } = await outrigger(
    ['plugin', 'new', 'my checks/Fresh_One', '--protocol', protocol, '--lang', lang, ...(kind ? ['--kind', kind] : [])],
    { cwd: root },
  );
  expect([status, stderr]).toEqual([0, '']);
  const commands = stdout.split('\n').filter((line) => line.startsWith('  '));
  expect(commands.at(-1)).toContain('plugin test .');
  const typed = await start(['sh', '-ec', commands.join('\n')], { cwd: root, env }).ended;
  expect(typed.status, typed.stdout + typed.stderr).toBe(0);
  return { root, dir: join(root, 'my checks/Fresh_One') };
}

test.each(PAIRS)(
  'a new plugin in %s builds, passes its test and plugin test, and works',
  async (pair) => {
    const [lang, protocol] = pair.split(' ');
    const { root, dir } = await made(lang, protocol);
    if (protocol === 'insitu') {
      writeFileSync(
        join(root, 'insitu.toml'),
        '[sources]\ninclude = ["/a.md"]\n[[extensions]]\npath = "my checks/Fresh_One"\n',
      );
      writeFileSync(join(root, 'a.md'), region('fresh-one', 'text = "hello"'));
      expect(await outrigger(['sync', '--root', root])).toMatchObject({ status: 0 });
      expect(readFileSync(join(root, 'a.md'), 'utf8')).toContain('\nHELLO\n');
    } else {
      const { report } = await scanAsJson([
        folder({ a: 'fine', b: 'DO NOT SHIP' }),
        '--modules',
        dir,
        '--only',
        'fresh-one',
      ]);
      expect([report.problems, report.findings.map(({ locations }) => locations[0].path)]).toEqual([[], ['b']]);
    }
  },
  BUILD_TIMEOUT,
);

const otherKinds = PAIRS.flatMap((pair) => {
  const { kinds } = JSON.parse(readFileSync(join(ROOT, 'templates', ...pair.split(' '), 'template.json'), 'utf8'));
  return kinds.slice(1).map((kind) => `${pair} ${kind}`);
});

test.each(otherKinds)(
  'a new %s builds, and passes its test and plugin test',
  (wanted) => made(...wanted.split(' ')),
  BUILD_TIMEOUT,
);

test.each([
  [
    ['--protocol', 'insitu', '--lang', 'go'],
    /no SDK for insitu in go\nThese are supported: go with xila, python with insitu/,
  ],
  [['--protocol', 'xila', '--lang', 'ts', '--kind', 'analyser'], /Did you mean "analyzer"/],
  [['--protocol', 'xila', '--lang', 'ts'], /it is not empty/],
])('%j is refused, and nothing is written', async (flags, words) => {
  const dir = folder({ mine: '' });
  expect(await outrigger(['plugin', 'new', dir, ...flags])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(words),
  });
  expect(readdirSync(dir)).toEqual(['mine']);
});

test.each(['null', 'aux'])('a folder named %s, which YAML or Go would not take, gets another id', async (name) => {
  const { stdout } = await outrigger(['plugin', 'new', join(folder(), name), '--protocol', 'xila', '--lang', 'go']);
  expect(stdout).toContain(`"plugin-${name}"`);
});
