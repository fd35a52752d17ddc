import { defineProtocol } from 'outrigger';
import { expect, test } from 'vitest';
import { signatures } from '../fixtures/kernel/contract.js';
import { closeAndCheckLeaks, fails, launch } from '../support/kernel.js';
import { sdk, sdkCommand } from '../support/kernel-sdk.js';
import { noProcesses } from '../support/leaks.js';

closeAndCheckLeaks();

const options = { command: sdkCommand(), callbacks: { answer: () => '' } };

test.each([
  ['version', { version: 2 }, '{"name":"served","version":2}'],
  ['name', { name: 'other' }, '{"name":"other","version":1}'],
])('the default handshake refuses another %s and shows both sides', async (_, variant, theirs) => {
  const plugin = sdk({ command: sdkCommand(variant) });
  await fails(
    plugin.call('echo', ''),
    'protocol',
    `speaks ${theirs}, and the host speaks {"name":"served","version":1}`,
  );
  await noProcesses();
});

test('a custom handshake gets the settings, runs first and sets the concurrency', async () => {
  const protocol = defineProtocol({
    ...signatures,
    async handshake(plugin, settings: { slots: string }) {
      await plugin.notify('note', 'greeted');
      return { concurrency: Number(await plugin.call('echo', settings.slots)) };
    },
  });
  const plugin = launch(protocol, { ...options, settings: { slots: '2' }, limits: { stopTimeout: 50 } });
  expect(await plugin.call('notes', null)).toEqual(['greeted']);
  const held = ['a', 'b'].map((key) => fails(plugin.call('hold', key), 'aborted', 'closed'));
  await plugin.log.shows('holding b');
  const { hint } = await fails(plugin.call('echo', '', { timeout: 50 }), 'timeout', 'no answer');
  expect(hint).toContain('Every process was busy');
  await Promise.all([plugin.close(), ...held]);
});

test('a handshake that throws fails every waiting call with its reason', async () => {
  const plugin = launch(
    defineProtocol({ ...signatures, handshake: () => Promise.reject(new Error('too old')) }),
    options,
  );
  await Promise.all(
    ['a', 'b'].map((text) => fails(plugin.call('echo', text), 'protocol', 'handshake failed: too old')),
  );
  await noProcesses();
});

test('a death is reported even if the handshake is waiting for something else', async () => {
  const protocol = defineProtocol({ ...signatures, handshake: () => new Promise<void>(() => {}) });
  const plugin = launch(protocol, { ...options, command: ['node', 'raw.js', 'lines', '[["exit",4]]'] });
  await fails(plugin.call('echo', ''), 'died', 'code 4');
});

test('a protocol can do without a handshake and bring its own farewell', async () => {
  const protocol = defineProtocol({
    ...signatures,
    version: 99,
    handshake: false,
    farewell: (plugin) => plugin.notify('note', 'goodbye'),
  });
  const plugin = launch(protocol, options);
  expect(await plugin.call('echo', 'hello')).toBe('hello');
  await plugin.close();
  expect(plugin.log.lines).toEqual(['noted goodbye']);
});
