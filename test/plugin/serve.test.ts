import { describe, expect, test } from 'vitest';
import { closeAndCheckLeaks, fails } from '../support/kernel.js';
import { FRAMINGS } from '../support/kernel-raw.js';
import { sdk } from '../support/kernel-sdk.js';

closeAndCheckLeaks();

describe.each(FRAMINGS)('%s', (framing) => {
  test('200 concurrent large replies arrive whole', async () => {
    const plugin = sdk({}, { framing });
    const intact = async (n: number): Promise<boolean> => {
      const text = `${n}é`;
      return (await plugin.call('repeat', { text, times: 20_000 })) === text.repeat(20_000);
    };
    expect(await Promise.all([...Array(200).keys()].map(intact))).toEqual(Array(200).fill(true));
  });

  test('prints in a handler go to stderr', async () => {
    const plugin = sdk({}, { framing });
    expect(await plugin.call('print', null)).toBe('printed');
    await plugin.close();
    expect(plugin.log.lines).toEqual(['from console.log', 'from console.info', 'from stdout.write']);
  });
});

test.each([
  ['error', 'answer', 'out of cheese (-32603, internal error)'],
  ['bare object', 'answer', 'cannot be shown'],
  ['bigint', 'answer', 'the result cannot be sent'],
  ['wrong type', 'protocol', 'invalid result'],
] as const)('a handler that fails with "%s" costs only that call', async (how, code, cause) => {
  const plugin = sdk();
  const token = await plugin.call('token', null);
  await fails(plugin.call('fail', how), code, cause);
  expect(await plugin.call('token', null)).toBe(token);
});

test('a deliberate answer keeps its code and data', async () => {
  const error = await fails(sdk().call('fail', 'answer'), 'answer', 'no such cheese');
  expect(error).toMatchObject({ rpcCode: 4004, data: { tried: ['brie'] }, method: 'fail' });
});

test('a result over the cap fails only that call', async () => {
  const plugin = sdk({}, { limits: { messageBytes: 1000 } });
  const token = await plugin.call('token', null);
  await fails(plugin.call('repeat', { text: 'x', times: 1000 }), 'answer', 'the limit is 1000');
  expect(await plugin.call('token', null)).toBe(token);
});

test('a notification handler that throws is logged, and serving goes on', async () => {
  const plugin = sdk();
  await plugin.notify('note', 'throw');
  await plugin.log.shows('"note" failed: Error: a bad note');
  expect(await plugin.call('echo', 'alive')).toBe('alive');
});

test('what a handler sends just before it exits still arrives', async () => {
  const heard: string[] = [];
  const plugin = sdk({ notifications: { tick: ({ text }) => heard.push(text) } });
  await fails(plugin.call('fail', 'exit'), 'died', 'code 3');
  expect(heard).toEqual(['last words']);
});
