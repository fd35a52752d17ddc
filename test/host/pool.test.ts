import { readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { closeAndCheckLeaks, fails } from '../support/kernel.js';
import { raw, type Step } from '../support/kernel-raw.js';
import { sdk } from '../support/kernel-sdk.js';
import { noProcesses, processes } from '../support/leaks.js';

closeAndCheckLeaks();

const atStart: Step[] = [['stderr', 'started\n']];

test('no process starts until the first call', async () => {
  const plugin = raw();
  await nextTurn();
  expect([processes(), readdirSync(tmpdir())]).toEqual([[], []]);
  await plugin.call('echo', 1);
  expect(processes()).not.toEqual([]);
});

test('a pool does not grow for calls made one after another', async () => {
  const plugin = raw({ pool: 4, concurrency: 1, atStart });
  for (let n = 0; n < 20; n++) await plugin.call('echo', n);
  await plugin.close();
  expect(plugin.log.lines).toEqual(['started']);
});

test.each([
  [2, 2],
  [30, 3],
])('%i calls at once start %i processes in a pool of 3', async (calls, started) => {
  const plugin = raw({ pool: 3, concurrency: 1, atStart });
  const numbers = [...Array(calls).keys()];
  expect(await Promise.all(numbers.map((n) => plugin.call('echo', n)))).toEqual(numbers);
  expect(readdirSync(tmpdir())).toHaveLength(started);
});

test('notifications alone start one process', async () => {
  const plugin = raw({ pool: 3 });
  await Promise.all([1, 2, 3].map((n) => plugin.notify('note', n)));
  expect(readdirSync(tmpdir())).toHaveLength(1);
});

test('a busy process does not hold up a call while the pool can grow, and a notification reaches both', async () => {
  const plugin = sdk({ pool: 2, limits: { stopTimeout: 50 } }, { concurrency: 1 });
  const held = fails(plugin.call('hold', 'a'), 'aborted', 'closed');
  expect(await plugin.call('echo', 'free')).toBe('free');
  await plugin.notify('note', 'all');
  await expect.poll(() => plugin.log.lines.filter((line) => line === 'noted all'), { timeout: 30_000 }).toHaveLength(2);
  await Promise.all([plugin.close(), held]);
});

test('a crash costs only the call on that process', async () => {
  const plugin = raw({ pool: 2, concurrency: 1 });
  const crash = fails(plugin.call('act', [['exit', 1]]), 'died', 'code 1');
  expect(await Promise.all([1, 2, 3].map((n) => plugin.call('echo', n)))).toEqual([1, 2, 3]);
  await crash;
});

test('an idle process stops without spending the restart budget', async () => {
  const plugin = raw({ idleTimeout: 20, limits: { restarts: 0 } });
  const token = await plugin.call('token', null);
  await noProcesses();
  expect(await plugin.call('token', null)).not.toBe(token);
});

test('a process with an open call is not idle', async () => {
  const plugin = raw({ idleTimeout: 10, limits: { stopTimeout: 10 } });
  const call = plugin.call('act', [['stderr', 'busy\n']], { timeout: 500 });
  await fails(call, 'timeout', 'no answer');
});
