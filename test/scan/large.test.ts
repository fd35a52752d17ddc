import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { zip, zipOf } from '../support/archives.js';
import { checkLeaks } from '../support/leaks.js';
import { folder, MIB, places, problems, scan, sdkModule } from '../support/scan.js';
import { githubToken } from '../support/secrets.js';

checkLeaks();

/** Text of `size` bytes, in lines of 1 KiB. */
const lines = (size: number): Buffer => Buffer.alloc(size, `${'. '.repeat(511)}.\n`);
const LARGE = Buffer.concat([lines(33 * MIB), Buffer.from(`${githubToken()}\n`)]);
const LAST_LINE = 33 * 1024 + 1;

test('a secret past 32 MiB is found once, in a file, in an entry, and before the end of a zip', async () => {
  const report = await scan(
    folder({
      'a.log': LARGE,
      'b.zip': await zipOf([{ name: 'x.log', content: LARGE, compress: false }]),
      'c.run': Buffer.concat([LARGE, await zip({ x: githubToken() })]),
    }),
  );
  expect(report.problems).toEqual([]);
  expect(places(report)).toEqual([
    `a.log:${LAST_LINE}`,
    `b.zip!/x.log:${LAST_LINE}`,
    `c.run!/(unlisted at 0):${LAST_LINE}`,
    'c.run!/x:1',
  ]);
});

test('a large file that only starts like an archive is a problem', async () => {
  const report = await scan(folder({ a: Buffer.concat([Buffer.from('PK\x03\x04'), LARGE]) }));
  expect(problems(report)).toContain('extraction a');
});

test('a module gets the same bytes inline and as a file, and without read-only-input only up to 32 MiB', async () => {
  const handlers = `async analyze(component) {
    const end = component.slice(-3).toString('hex');
    const hash = (await import('node:crypto')).createHash('sha256');
    for (const chunk of component.chunks()) hash.update(chunk);
    return [{ id: end, severity: 'info', title: hash.digest('hex'), evidence: component.digest }];
  }`;
  const modules = folder({
    ...sdkModule('inline', 'analyzer', handlers),
    ...sdkModule('reader', 'analyzer', handlers, { permissions: { filesystem: 'read-only-input' } }),
  });
  const files = { at: lines(32 * MIB), over: lines(32 * MIB + 1) };
  const report = await scan(folder(files), { modules: [modules], only: ['inline', 'reader'], jobs: 1 });
  const seen = (plugin: string, bytes: Buffer) => {
    const title = createHash('sha256').update(bytes).digest('hex');
    return { plugin, id: bytes.subarray(-3).toString('hex'), title, evidence: `sha256:${title}` };
  };
  expect(report.findings).toMatchObject([
    seen('inline', files.at),
    seen('reader', files.at),
    seen('reader', files.over),
  ]);
  expect(report.problems).toEqual([
    { code: 'too-large', message: expect.stringContaining('read-only-input'), plugin: 'inline', path: 'over' },
  ]);
});

test('a secret in a 5 MB line is found once, at its column', async () => {
  const { findings } = await scan(
    folder({ 'min.js': `${'a=1;'.repeat(MIB)}"${githubToken()}"${';b=2'.repeat(MIB / 4)}` }),
  );
  expect(findings).toMatchObject([{ locations: [{ line: 1, column: 4 * MIB + 2 }] }]);
});
