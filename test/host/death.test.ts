import { expect, test } from 'vitest';
import { frame } from '../fixtures/kernel/frames.js';
import { closeAndCheckLeaks, fails, MiB } from '../support/kernel.js';
import { FRAMINGS, raw } from '../support/kernel-raw.js';
import { noProcesses, processes } from '../support/leaks.js';

closeAndCheckLeaks();

test('an exit while the host writes 8 MiB gives the exit status, not EPIPE', async () => {
  const plugin = raw();
  await plugin.call('act', [
    ['answer', null],
    ['read', 1000],
    ['exit', 7],
  ]);
  const error = await fails(plugin.call('echo', 'x'.repeat(8 * MiB)), 'died', 'exited with code 7');
  expect(error).toMatchObject({ exitCode: 7, method: 'echo' });
});

test('stdin closed while the host writes 8 MiB is named, not EPIPE', async () => {
  const plugin = raw();
  await plugin.call('act', [['answer', null], ['read', 1000], ['close', 0], ['hang']]);
  await fails(plugin.call('echo', 'x'.repeat(8 * MiB)), 'died', 'closed its stdin while still running');
  await noProcesses();
});

test.each(FRAMINGS)('half a %s frame and an exit fail all open calls', async (framing) => {
  const plugin = raw({ framing });
  const half = frame(framing, '{"jsonrpc":"2.0","id":2,"result":"unfinished"}').slice(0, -10);
  const calls = [
    plugin.call('act', [
      ['write', half],
      ['exit', 0],
    ]),
    plugin.call('echo', 1),
    plugin.call('echo', 2),
  ];
  await Promise.all(calls.map((call) => fails(call, 'died', /exited with code 0 after sending \d+ bytes/)));
});

test('stdout closed while still running fails all open calls', async () => {
  const plugin = raw();
  const calls = [plugin.call('act', [['close', 1], ['hang']]), plugin.call('echo', 1)];
  await Promise.all(calls.map((call) => fails(call, 'died', 'closed its stdout while still running')));
  await noProcesses();
});

test('an answer written just before the exit is delivered', async () => {
  expect(
    await raw().call('act', [
      ['answerOf', MiB],
      ['exit', 1],
    ]),
  ).toMatch(/^x+$/);
});

test.each(['SIGKILL', 'SIGTERM'])('%s mid-call is named, and the next call gets a new process', async (signal) => {
  const plugin = raw();
  const token = await plugin.call('token', null);
  const call = plugin.call('act', [['stderr', 'working\n'], ['hang']]);
  await plugin.log.shows('working');
  for (const { pid, command } of processes()) if (command[1] === 'raw.js') process.kill(pid, signal);
  expect(await fails(call, 'died', `killed by ${signal}`)).toMatchObject({ signal });
  expect(await plugin.call('token', null)).not.toBe(token);
});

test("running out of the runtime's own heap is named", async () => {
  const plugin = raw({ env: { NODE_OPTIONS: '--max-old-space-size=16' } });
  await fails(plugin.call('act', [['hoard']]), 'died', 'out of memory');
});

test('a crash loop stops at the budget, and no failed call is repeated', async () => {
  const plugin = raw({ limits: { restarts: 2 }, atStart: [['stderr', 'started\n']] });
  for (let crash = 0; crash < 3; crash++) await fails(plugin.call('act', [['exit', 9]]), 'died', 'code 9');
  await fails(plugin.call('echo', 1), 'crash-loop', /failed 3 times.*code 9/);
  expect(plugin.log.lines).toEqual(['started', 'started', 'started']);
});

test('the budget returns when its window has passed', async () => {
  const plugin = raw({ limits: { restarts: 0, restartWindow: 100 } });
  await fails(plugin.call('act', [['exit', 9]]), 'died', 'code 9');
  await expect.poll(() => plugin.call('echo', 1), { timeout: 30_000 }).toBe(1);
});

test('an early exit gives its message', async () => {
  const stderr = 'Error: no licence key\n    at main (raw.js:1)\n\nNode.js v20\n';
  const plugin = raw({
    atStart: [
      ['stderr', stderr],
      ['exit', 2],
    ],
  });
  const error = await fails(plugin.call('echo', 1), 'died', /exited with code 2: Error: no licence key$/);
  expect(error).toMatchObject({ exitCode: 2, stderr });
});

test('a silent exit 0 asks whether the plugin serves at all', async () => {
  const error = await fails(raw({ atStart: [['exit', 0]] }).call('echo', 1), 'died', 'code 0 without answering');
  expect(error.hint).toContain('serve()');
});

test('a plugin that never answers the handshake times out and is killed', async () => {
  const plugin = raw({ atStart: [['hang']], startTimeout: 100 });
  await fails(plugin.call('echo', 1), 'timeout', '"initialize": no answer within 100 ms');
  await noProcesses();
});
