import { describe, expect, test } from 'vitest';
import { closeAndCheckLeaks, fails, MiB } from '../support/kernel.js';
import { raw } from '../support/kernel-raw.js';
import { CANCEL, sdk } from '../support/kernel-sdk.js';
import { noProcesses, processes } from '../support/leaks.js';

closeAndCheckLeaks();

describe.each([
  ['a timeout', () => ({ timeout: 50 }), 'timeout', 'no answer within 50 ms'],
  ['an abort', () => ({ signal: AbortSignal.timeout(50) }), 'aborted', 'the caller aborted it'],
] as const)('%s', (_, options, code, cause) => {
  test('kills a process that takes one call at a time, and the waiting call gets a new one', async () => {
    const plugin = raw({ concurrency: 1 });
    const token = await plugin.call('token', null);
    const [, next] = await Promise.all([
      fails(plugin.call('act', [['hang']], options()), code, cause),
      plugin.call('token', null),
    ]);
    expect(next).not.toBe(token);
    await expect
      .poll(() => processes().filter(({ command }) => command[1] === 'raw.js'), { timeout: 15_000 })
      .toHaveLength(1);
  });

  test.each([
    ['with a cancel message', { cancel: CANCEL }, ['holding a', 'holding b', 'cancelled a']],
    ['without one', {}, ['holding a', 'holding b']],
  ])('forgets a multiplexed call %s, and drops its late answer', async (_, variant, log) => {
    const plugin = sdk({}, variant);
    const token = await plugin.call('token', null);
    const forgotten = plugin.call('hold', 'a', options());
    const bystander = plugin.call('hold', 'b');
    await fails(forgotten, code, cause);
    await Promise.all([plugin.call('release', 'a'), plugin.call('release', 'b')]);
    expect(await bystander).toBe(token);
    await plugin.close();
    expect(plugin.log.lines).toEqual(log);
  });

  test('of a call that waits its turn leaves the process alone', async () => {
    let answer = (_: string): void => {};
    const asked = new Promise<string>((resolve) => {
      answer = resolve;
    });
    const plugin = sdk({ callbacks: { answer: () => asked } }, { concurrency: 1 });
    const first = plugin.call('ask', '?');
    await fails(plugin.call('hold', 'never sent', options()), code, cause);
    answer('fine');
    expect(await first).toBe('fine');
    await plugin.close();
    expect(plugin.log.lines).toEqual([]);
  });
});

test("a signal that has already aborted starts nothing, and its reason is the error's cause", async () => {
  const plugin = raw();
  const error = await fails(plugin.call('echo', 1, { signal: AbortSignal.abort('why') }), 'aborted', 'aborted it');
  expect(error.cause).toBe('why');
  expect(processes()).toEqual([]);
});

test('one signal aborts many calls', async () => {
  const plugin = raw({ concurrency: 20 });
  await plugin.call('echo', 1);
  const signal = AbortSignal.timeout(1);
  const calls = Array.from({ length: 50 }, () => fails(plugin.call('act', [], { signal }), 'aborted', 'aborted it'));
  await Promise.all(calls);
  expect(await plugin.call('echo', 2)).toBe(2);
});

test('a multiplexed process that has stopped reading is killed at the timeout', async () => {
  const plugin = raw();
  await plugin.call('act', [['answer', null], ['hang']]);
  await fails(plugin.call('echo', 'x'.repeat(8 * MiB), { timeout: 50 }), 'timeout', 'no answer');
  await noProcesses();
});

describe('a multiplexed process that lets calls time out', () => {
  const SHORT = { timeout: 100, startTimeout: 30_000 };
  const PATIENT = { timeout: 30_000 };
  const timeOut = async (plugin: ReturnType<typeof raw>, rounds: number, options = {}) => {
    for (let round = 0; round < rounds; round++) {
      await Promise.all(
        [1, 2, 3].map(() => fails(plugin.call('act', [], options), 'timeout', /no answer|no sign of life/)),
      );
    }
  };

  test('is replaced once it has been silent through three in a row', async () => {
    const plugin = raw(SHORT);
    const token = await plugin.call('token', null, PATIENT);
    await plugin.call('act', [['answer', null], ['hang']], PATIENT);
    await timeOut(plugin, 3);
    expect(await plugin.call('token', null, PATIENT)).not.toBe(token);
  });

  test('stays if it answers between them', async () => {
    const plugin = raw(SHORT);
    const token = await plugin.call('token', null, PATIENT);
    for (const _ of [1, 2]) {
      await timeOut(plugin, 2);
      expect(await plugin.call('token', null, PATIENT)).toBe(token);
    }
  });

  test('stays if the callers were impatient', async () => {
    const plugin = raw();
    const token = await plugin.call('token', null);
    await timeOut(plugin, 5, { timeout: 10 });
    expect(await plugin.call('token', null)).toBe(token);
  });

  test('stays while an earlier call has time', async () => {
    const plugin = raw(SHORT);
    const token = await plugin.call('token', null, PATIENT);
    const controller = new AbortController();
    const earlier = fails(plugin.call('act', [], { ...PATIENT, signal: controller.signal }), 'aborted', 'aborted it');
    await timeOut(plugin, 4);
    expect(await plugin.call('token', null, PATIENT)).toBe(token);
    controller.abort();
    await earlier;
  });
});
