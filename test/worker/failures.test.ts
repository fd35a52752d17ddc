import { expect, test } from 'vitest';
import { MAIN, outrigger, start } from '../support/cli.js';
import { checkLeaks } from '../support/leaks.js';
import { needs } from '../support/needs.js';
import { entriesOf, queued, startRedis, startWorker, stopAll } from '../support/queue.js';
import { folder, places, sdkModule } from '../support/scan.js';
import { githubToken } from '../support/secrets.js';

checkLeaks(stopAll);

/** Flags for a worker with an analyzer that says "holding", and answers after `milliseconds`. */
function holding(milliseconds: number): string[] {
  const analyze = `async analyze() {
    console.log('holding');
    await new Promise((resolve) => setTimeout(resolve, ${milliseconds}));
    return [{ id: 'held', severity: 'high', title: 'Held' }];
  }`;
  return ['--modules', folder(sdkModule('hold', 'analyzer', analyze)), '--verbose'];
}

test('50 jobs on two workers each get their own report, through a killed worker and a restart of Redis', async () => {
  const numbers = [...Array(50).keys()];
  const root = folder(Object.fromEntries(numbers.map((n) => [`build-${n}/file-${n}`, githubToken(n)])));
  const redis = await startRedis({ persistent: true });
  const [doomed, survivor] = await Promise.all([
    startWorker(redis.url, root, '--lease', '4', ...holding(0)),
    startWorker(redis.url, root, '--lease', '4', ...holding(0)),
  ]);
  let answered = 0;
  const reports = numbers.map(async (n) => {
    const { report } = await queued(redis.url, `build-${n}`, { only: ['secrets'] });
    answered++;
    return [report.target, report.complete, ...places(report)];
  });
  const until = (count: number) => expect.poll(() => answered, { timeout: 100_000 }).toBeGreaterThanOrEqual(count);
  await until(10);
  doomed.signal('SIGKILL');
  await until(20);
  await redis.down();
  await survivor.says('queue error');
  await redis.up();
  expect(answered).toBeLessThan(50);
  expect(await Promise.all(reports)).toEqual(numbers.map((n) => [`build-${n}`, true, `file-${n}:1`]));

  survivor.signal('SIGTERM');
  const events = entriesOf((await survivor.ended).stderr).map(({ event }) => event);
  expect(events).toContain('reconnected');
}, 180_000);

test("a killed worker's job is finished by another", async () => {
  const { url } = await startRedis();
  const root = folder({ 'a.txt': 'a' });
  const first = await startWorker(url, root, '--lease', '1', ...holding(600_000));
  const outcome = queued(url, 'a.txt', { only: ['hold'] });
  await first.says('holding');
  first.signal('SIGKILL');
  const second = await startWorker(url, root, '--lease', '4', ...holding(0));
  expect((await outcome).report.findings).toMatchObject([{ id: 'held' }]);
  await second.says('"attempt":2');
});

test('a job that keeps killing workers fails with that reason, and the next worker lives', async () => {
  const { url } = await startRedis();
  const root = folder({ 'a.txt': 'a' });
  const outcome = queued(url, 'a.txt', { only: ['hold'] }).catch((error) => error);
  for (const _ of [1, 2, 3]) {
    const worker = await startWorker(url, root, '--lease', '2', ...holding(600_000));
    await worker.says('holding');
    worker.signal('SIGKILL');
  }
  await startWorker(url, root, '--lease', '2');
  expect((await outcome).message).toBe('the job was given up, because 3 workers died or went silent on it');
  expect((await queued(url, 'a.txt', { only: ['secrets'] })).report.complete).toBe(true);
});

test('SIGTERM finishes the running job, past its lease, and takes no other', async () => {
  const { url, client } = await startRedis();
  const worker = await startWorker(url, folder({ 'a.txt': 'a' }), '--lease', '2', ...holding(3000));
  const running = queued(url, 'a.txt', { only: ['hold'] });
  await worker.says('holding');
  const cancel = new AbortController();
  const next = queued(url, 'a.txt', { signal: cancel.signal }).catch(({ code }) => code);
  worker.signal('SIGTERM');
  expect((await running).report.findings).toMatchObject([{ id: 'held' }]);
  const { status, stderr } = await worker.ended;
  expect([status, stderr.match(/job started/g)?.length]).toEqual([0, 1]);

  const redis = client();
  expect(await redis.llen('bull:outrigger:wait')).toBe(1);
  cancel.abort();
  expect([await next, await redis.llen('bull:outrigger:wait')]).toEqual(['aborted', 0]);
});

test('with no worker, a scan says so, gives up in time, and takes its job back', async () => {
  const { url, port, client } = await startRedis();
  const { status, stderr } = await outrigger(['scan', 'app', '--queue', url, '--wait', '1']);
  expect(status).toBe(3);
  expect(stderr).toContain(`Queued: no worker takes jobs from redis://127.0.0.1:${port}; waiting up to 1 s.`);
  expect(stderr).toContain('outrigger worker --queue');
  expect(await client().llen('bull:outrigger:wait')).toBe(0);
});

test('a terminal does not say "Scanning" while no worker has the job', async () => {
  const { url } = await startRedis();
  const command = [needs('script'), '-qec', '"$NODE" "$MAIN" scan app --queue "$URL" --wait 1', '/dev/null'] as const;
  const { stdout } = await start(command, { env: { NODE: process.execPath, MAIN, URL: url, TERM: 'xterm' } }).ended;
  expect(stdout).toContain('Waiting for a worker');
  expect(stdout).not.toContain('Scanning');
});

test('a job that the server has lost is submitted again', async () => {
  const redis = await startRedis();
  const scan = start([process.execPath, MAIN, 'scan', 'a.txt', '--queue', redis.url, '--only', 'secrets']);
  await scan.says('no worker');
  await redis.down();
  await scan.says('does not answer');
  await redis.up();
  await startWorker(redis.url, folder({ 'a.txt': githubToken() }));
  expect(await scan.ended).toMatchObject({ status: 1, stdout: expect.stringContaining('GitHub token') });
});

test('when the server goes for good, a scan gives up and a worker still stops', async () => {
  const redis = await startRedis();
  const worker = await startWorker(redis.url, folder({ 'a.txt': 'a' }), '--lease', '1', ...holding(1500));
  const outcome = queued(redis.url, 'a.txt', { only: ['hold'], wait: 2 }).catch(({ message }) => message);
  await worker.says('holding');
  await redis.down();
  worker.signal('SIGTERM');
  expect(await outcome).toMatch(/does not answer, after 2 s/);
  const { status, stderr } = await worker.ended;
  expect([status, entriesOf(stderr).at(-1)?.event]).toEqual([0, 'stopped']);
});
