import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkLeaks } from '../support/leaks.js';
import { flagger, folder, MANIFEST, problems, scan, statuses } from '../support/scan.js';
import { githubToken } from '../support/secrets.js';

checkLeaks();

const reporters = ({ findings }: Awaited<ReturnType<typeof scan>>): string[] =>
  findings.map(({ plugin }) => plugin).sort();

test('modules are found down to three folders below a root, and once where roots overlap', async () => {
  const root = folder({
    ...flagger('top', {}, { at: '.' }),
    ...flagger('three', {}, { at: 'a/b/c' }),
    ...flagger('four', {}, { at: 'a/b/c/d' }),
  });
  const build = folder({ a: '' });
  expect(reporters(await scan(build, { modules: [root] }))).toEqual(['three', 'top']);
  const overlapping = await scan(build, { modules: [root, join(root, 'a')] });
  expect([reporters(overlapping), overlapping.problems]).toEqual([['four', 'three', 'top'], []]);
});

test('a module with a bundled id replaces the bundled one', async () => {
  const report = await scan(folder({ a: githubToken() }), { modules: [folder(flagger('secrets'))] });
  expect(report.findings).toMatchObject([{ plugin: 'secrets', id: 'seen' }]);
  expect(report.plugins.filter(({ id }) => id === 'secrets')).toMatchObject([{ version: '1.0.0' }]);
});

test('a second module with the same id is a problem that names both files', async () => {
  const root = folder({ ...flagger('twin', {}, { at: 'a' }), ...flagger('twin', {}, { at: 'b' }) });
  const report = await scan(folder({ a: '' }), { modules: [root] });
  expect(reporters(report)).toEqual(['twin']);
  expect(report.problems).toMatchObject([
    { message: `${root}/b/${MANIFEST}: the id "twin" is taken by ${root}/a/${MANIFEST}` },
  ]);
});

test('a broken or misnamed manifest makes the scan incomplete, and other modules still run', async () => {
  const root = folder({
    ...flagger('good'),
    ...flagger('bad', {}, { permissions: { netwrok: true } }),
    'x/xila-module.yml': 'id: slip',
  });
  const report = await scan(folder({ a: '' }), { modules: [root, root] });
  expect(reporters(report)).toEqual(['good']);
  expect(statuses(report)).toMatchObject({ bad: 'failed', slip: 'failed' });
  expect([report.complete, problems(report)]).toEqual([false, ['setup', 'setup']]);
  expect(report.problems[0]?.message).toMatch(/bad\/xila-module.yaml:\d+: unknown field "permissions.netwrok"/);
  expect(report.problems[1]?.message).toContain(`must be named ${MANIFEST}`);
});
