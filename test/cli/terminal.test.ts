import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inShell, MAIN, outrigger, scanAsJson, start } from '../support/cli.js';
import { checkLeaks } from '../support/leaks.js';
import { needs } from '../support/needs.js';
import { USUAL_SANDBOX } from '../support/sandbox.js';
import { flagger, folder, sdkModule } from '../support/scan.js';

checkLeaks();

test('colour appears on a terminal, unless NO_COLOR is set', async () => {
  const command = [needs('script'), '-qec', '"$NODE" "$MAIN" scan "$BUILD"', '/dev/null'] as const;
  const env = { NODE: process.execPath, MAIN, BUILD: folder({ a: '' }), TERM: 'xterm' };
  const shown = async (NO_COLOR: string) => (await start(command, { env: { ...env, NO_COLOR } }).ended).stdout;
  expect(await shown('')).toContain('\x1b[32mPassed:');
  expect(await shown('1')).toContain('\nPassed:');
});

test('escapes in a name, a finding, an error or a log stay text', async () => {
  const wild = '\x1b[2J\x9b\r\u202e<b>';
  const shout = `analyze() { console.log(${JSON.stringify(wild)}); throw new Error(${JSON.stringify(wild)}); }`;
  const finding = {
    id: wild,
    title: wild,
    description: wild,
    evidence: wild,
    remediation: wild,
    locations: [{}, { path: wild }],
  };
  const modules = folder({
    ...sdkModule('shouts', 'analyzer', shout),
    ...sdkModule('finds', 'analyzer', `analyze: () => [${JSON.stringify({ ...finding, severity: 'low' })}]`),
  });
  const args = [folder({ [wild]: '' }), '--modules', modules, '--only', 'shouts,finds', '--verbose'];
  const [text, json] = await Promise.all([outrigger(['scan', ...args]), scanAsJson(args)]);
  expect(text.stdout).toContain('\\u001b[2J\\u009b\\r\\u202e<b>');
  expect(json.report.findings[0]?.title).toBe(wild);
  expect([text.stdout, text.stderr, json.stdout, json.stderr].join('').replaceAll('\n', '')).not.toMatch(
    /[\p{Cc}\u202e]/u,
  );
});

test('piped into head -1, it ends quietly with its own exit code', async () => {
  const many = `analyze: () => Array.from({ length: 5000 }, (_, n) => ({ id: 'r', severity: 'high', title: n + '.'.repeat(99) }))`;
  const args = ['scan', folder({ a: '' }), '--modules', folder(sdkModule('m', 'analyzer', many)), '--only', 'm'];
  expect(await inShell('set -o pipefail; "$@" | head -1', args)).toEqual({ status: 1, stdout: 'a\n', stderr: '' });
});

test.runIf(existsSync('/dev/full'))('a report that cannot be written is never exit 0', async () => {
  const { status, stderr } = await inShell('"$@" > /dev/full', [
    'scan',
    folder({ a: '' }),
    '--modules',
    folder(flagger('m')),
    '--only',
    'm',
  ]);
  expect([status, stderr]).toEqual([3, 'error: cannot write to stdout: no space left on device\n']);
});

test('a progress line appears only on a terminal, and is erased before the report', async () => {
  // The analyzer answers only after several redraws are due.
  const slow = sdkModule('slow', 'analyzer', 'analyze: () => new Promise((resolve) => setTimeout(resolve, 500, []))');
  const env = {
    NODE: process.execPath,
    MAIN,
    BUILD: folder({ a: 'a' }),
    MODULES: folder(slow),
    TERM: 'xterm',
    NO_COLOR: '1',
  };
  const script = `"$NODE" "$MAIN" scan "$BUILD" --modules "$MODULES" --only slow --verbose --sandbox ${USUAL_SANDBOX}`;
  const { stdout } = await start([needs('script'), '-qec', script, '/dev/null'], { env }).ended;
  const erase = '\r\x1b[K';
  expect(stdout).toContain(`${erase}Scanning: 0 files, 0 bytes, 0 findings${erase}`);
  expect(stdout.split(erase).at(-1)).toMatch(/^\[slow\] took .*, asked 1 time\r\nScanned 1 file/);
  expect((await start(['sh', '-c', script], { env }).ended).stderr).not.toContain('Scanning');
});
