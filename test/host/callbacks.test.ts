import { afterEach, expect, test, vi } from 'vitest';
import { closeAndCheckLeaks, fails, MiB } from '../support/kernel.js';
import { raw } from '../support/kernel-raw.js';
import { sdk } from '../support/kernel-sdk.js';

closeAndCheckLeaks();
afterEach(() => void vi.restoreAllMocks());

test.each([1, 1024])('calls and callbacks nest at concurrency %i', async (concurrency) => {
  const plugin = sdk(
    {
      callbacks: { answer: async (text, from) => (text.length < 4 ? `(${await from.call('ask', `${text}.`)})` : text) },
    },
    { concurrency },
  );
  expect(await plugin.call('ask', '.')).toBe('(((....)))');
});

test.each([
  ['an error', new Error('no idea'), 'no idea'],
  ['an object with no text', Object.create(null), 'cannot be shown'],
])('a callback that throws %s fails only the call that needed it', async (_, thrown, cause) => {
  const answer = (): never => {
    throw thrown;
  };
  const plugin = sdk({ callbacks: { answer } });
  const token = await plugin.call('token', null);
  await fails(plugin.call('ask', '?'), 'answer', cause);
  expect(await plugin.call('token', null)).toBe(token);
});

test("a callback's signal aborts when its process dies", async () => {
  let aborted = false;
  const ask = (_: unknown, { signal }: { signal: AbortSignal }) =>
    new Promise(() => {
      signal.onabort = () => {
        aborted = true;
      };
    });
  await fails(
    raw({ callbacks: { ask } }).call('act', [
      ['flood', 'ask', 1],
      ['exit', 1],
    ]),
    'died',
    'code 1',
  );
  expect(aborted).toBe(true);
});

test('notifications to the plugin keep their place among calls, from before it has started', async () => {
  const plugin = sdk({}, { concurrency: 1 });
  const notes = () => plugin.call('notes', null);
  const sent = await Promise.all([plugin.notify('note', 'a'), notes(), notes(), plugin.notify('note', 'b'), notes()]);
  expect(sent).toEqual([undefined, ['a'], ['a'], undefined, ['a', 'b']]);
});

test('notifications to the host are handled in order, before the answer that follows them', async () => {
  const ticks: number[] = [];
  const plugin = sdk({ notifications: { tick: ({ n }) => ticks.push(n) } });
  await plugin.call('count', { to: 100, text: '' });
  expect(ticks).toEqual([...Array(100).keys()]);
});

test('a notification handler that throws costs a warning', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  const plugin = raw({ notifications: { tick: () => expect.unreachable('oops') } });
  expect(
    await plugin.call('act', [
      ['flood', 'tick', 1],
      ['answer', 'done'],
    ]),
  ).toBe('done');
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/"tick" from plugin "subject" threw.*oops/)]]);
});

test('a notification that fails its schema is a breach', async () => {
  const plugin = raw({ notifications: { tick() {} } });
  const call = plugin.call('act', [['frames', ['{"jsonrpc":"2.0","method":"tick","params":"one"}']]]);
  await fails(call, 'protocol', 'sent "tick" with invalid params');
});

test('a notification to a plugin that does not read times out', async () => {
  const plugin = raw({ timeout: 100 });
  await plugin.call('act', [['answer', null], ['hang']], { timeout: Infinity });
  await fails(plugin.notify('note', 'x'.repeat(8 * MiB)), 'timeout', 'did not read its input');
});
