import { expect, test } from 'vitest';
import { outrigger, scanAsJson } from '../support/cli.js';
import { checkLeaks } from '../support/leaks.js';
import { folder, places, problems, scan, sdkModule, statuses } from '../support/scan.js';
import { githubToken } from '../support/secrets.js';

checkLeaks();

const TOKEN = githubToken();
const FINDING = `{ id: 'r', severity: 'low', title: 'Seen' }`;

test('all five kinds work together in one scan', async () => {
  const modules = folder({
    ...sdkModule(
      'opens',
      'extractor',
      `supports: ({ path }) => path.endsWith('.hex'), extract: (c) => [{ path: 'in.ini', content: Buffer.from(c.text(), 'hex') }]`,
    ),
    ...sdkModule(
      'reads',
      'analyzer',
      `analyze: (c) => ({ findings: [${FINDING}], signals: [{ type: 'word', value: [c.text(), c.depth, c.parent_digest.slice(0, 6)].join() }] })`,
      { consumes: ['config-file'] },
    ),
    ...sdkModule('probes', 'prober', `probe: () => [${FINDING}]`),
    ...sdkModule(
      'judges',
      'detector',
      `evaluate: ({ findings, signals }) => [{ verdict: 'fail', title: signals[0].value, findings: findings.map((f) => f.fingerprint) }]`,
    ),
    ...sdkModule(
      'writes',
      'reporter',
      `report: (report) => ({ media_type: 'text/plain', content: '✓' + JSON.stringify(report) })`,
    ),
  });
  const build = folder({ 'a.hex': Buffer.from('é', 'utf8').toString('hex') });
  const { status, stdout } = await outrigger([
    'scan',
    build,
    '--modules',
    modules,
    '--jobs',
    '1',
    '--target',
    'https://example.test/',
    '--format',
    'writes',
  ]);
  expect([status, stdout[0]]).toEqual([1, '✓']);
  const report: Awaited<ReturnType<typeof scan>> = JSON.parse(stdout.slice(1));
  expect(places(report)).toEqual(['a.hex!/in.ini', 'https://example.test/']);
  expect(report).toMatchObject({
    complete: true,
    signals: [{ type: 'word', value: 'é,1,sha256', path: 'a.hex!/in.ini' }],
    runs: [{ target: 'https://example.test/', status: 'ok' }],
    assessments: [
      { verdict: 'fail', title: 'é,1,sha256', findings: report.findings.map(({ fingerprint }) => fingerprint) },
    ],
  });
  expect(statuses(report)).toMatchObject({ opens: 'ran', reads: 'ran', probes: 'ran', judges: 'ran', writes: 'ran' });
});

test.each([
  ['throws', `throw new Error('broke')`, 'answer'],
  ['exits', 'process.exit(7)', 'died'],
  ['returns a lone finding', `return ${FINDING}`, 'answer'],
  ['mistypes a field', `return { finding: [${FINDING}] }`, 'answer'],
  ['returns a generator', `return (function* () { yield ${FINDING}; })()`, 'answer'],
])('an analyzer that %s on one file loses only that result', async (_, fault, code) => {
  const modules = folder(
    sdkModule('m', 'analyzer', `analyze({ path }) { if (path === 'a') ${fault}; return [${FINDING}]; }`),
  );
  const report = await scan(folder({ a: TOKEN, b: 'text' }), { modules: [modules], jobs: 1 });
  expect([places(report), problems(report)]).toEqual([['a:1', 'b'], [`${code} a`]]);
  expect(statuses(report)).toMatchObject({ m: 'failed', secrets: 'ran' });
});

test('modules that hang, cannot start or keep crashing make it exit 3, and the others still report', async () => {
  const modules = folder({
    ...sdkModule('crashes', 'analyzer', 'analyze: () => process.exit(1)'),
    ...sdkModule('hangs', 'detector', 'evaluate: () => new Promise(() => {})', { runtime: { timeout: '500ms' } }),
    ...sdkModule('missing', 'analyzer', '', { runtime: { command: ['./gone'] } }),
    ...sdkModule('mistaken', 'analyzer', 'analyse: () => []'),
  });
  const build = folder({ a: TOKEN, ...Object.fromEntries(Array.from({ length: 12 }, (_, n) => [n, 'text'])) });
  const { status, report } = await scanAsJson([build, '--modules', modules, '--jobs', '1']);
  expect([status, places(report)]).toEqual([3, ['a:1']]);
  expect(report.problems.filter(({ path }) => !path)).toMatchObject([
    { plugin: 'crashes', code: 'crash-loop', message: expect.stringContaining('It missed 7 inputs') },
    { plugin: 'hangs', code: 'timeout' },
    { plugin: 'missing', code: 'setup', message: expect.stringContaining('It missed 13 inputs') },
    { plugin: 'mistaken', code: 'died', message: expect.stringContaining('needs a handler named analyze') },
  ]);
});

test('when the reporter fails, the findings go to stderr and the exit code is 3', async () => {
  const modules = folder(sdkModule('m', 'reporter', `report() { throw new Error('broke'); }`));
  const ending = await outrigger(['scan', folder({ a: TOKEN }), '--modules', modules, '--format', 'm']);
  expect(ending).toEqual({
    status: 3,
    stdout: '',
    stderr: expect.stringMatching(/github-token.*error: plugin "m".*broke/s),
  });
});
