import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { zip } from '../support/archives.js';
import { MAIN, runnable, start } from '../support/cli.js';
import { checkLeaks } from '../support/leaks.js';
import { folder, sdkModule } from '../support/scan.js';

checkLeaks();

const WAITS = `analyze() { console.log('busy'); return new Promise(() => {}); }, shutdown() { console.log('tidied'); }`;
const FREEZES = `analyze() {
  process.on('SIGTERM', () => {});
  console.log('busy');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
}`;

/** Interrupts a scan that has an archive half read and a nested one in the spool. */
async function interrupted(handlers: string, times: 1 | 2) {
  const entries = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`z${n}`, 'text']));
  const build = folder({ 'a.zip': await zip({ 'in.zip': await zip({}), ...entries }) });
  const modules = folder(sdkModule('m', 'analyzer', handlers, { consumes: ['text'], runtime: { timeout: '1h' } }));
  const out = folder({ report: 'old' });
  const running = start([
    process.execPath,
    MAIN,
    ...runnable([
      'scan',
      build,
      '--modules',
      modules,
      '--only',
      'm',
      '--jobs',
      '1',
      '--verbose',
      '--output',
      join(out, 'report'),
    ]),
  ]);
  await running.says('[m] busy');
  running.signal('SIGINT');
  await running.says('Stopping.');
  if (times === 2) running.signal('SIGINT');
  const ending = await running.ended;
  return { ...ending, output: readdirSync(out).map((name) => readFileSync(join(out, name), 'utf8')) };
}

test('Ctrl-C lets modules tidy up, exits 130 and leaves the output as it was', async () => {
  expect(await interrupted(WAITS, 1)).toEqual({
    status: 130,
    stdout: '',
    stderr: expect.stringMatching(/again to stop at once.\n\[m\] tidied\n$/),
    output: ['old'],
  });
});

test('a second Ctrl-C kills a module that will not stop', async () => {
  expect(await interrupted(FREEZES, 2)).toEqual({
    status: 130,
    stdout: '',
    stderr: expect.stringMatching(/again to stop at once.\n$/),
    output: ['old'],
  });
});
