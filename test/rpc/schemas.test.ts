import { expect, test } from 'vitest';
import { schemas } from '../fixtures/kernel/schemas.js';
import { closeAndCheckLeaks, fails, launch } from '../support/kernel.js';

closeAndCheckLeaks();

const start = () => launch(schemas, { command: ['node', 'schemas-served.js'] });

test('Valibot schemas check and transform what each end receives', async () => {
  const plugin = start();
  expect(await plugin.call('length', { text: '  abc ' })).toBe('3');
  const error = await fails(plugin.call('length', { text: 1 as never }), 'answer', 'invalid params: text: ');
  expect(error.rpcCode).toBe(-32602);
});

test('async schemas are awaited at both ends', async () => {
  const plugin = start();
  expect(await plugin.call('shout', 'hey')).toBe('HEY!');
  await fails(plugin.call('shout', ''), 'answer', 'invalid params: is empty');
  expect(await plugin.call('half', 8)).toBe(4);
  await fails(plugin.call('half', 3), 'answer', 'invalid params: must be even');
  await fails(plugin.call('half', 6), 'protocol', 'invalid result: must be even');
});

test('a handler that returns nothing satisfies an async void schema', async () => {
  expect(await start().call('nothing', null)).toBeUndefined();
});
