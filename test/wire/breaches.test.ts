import { describe, expect, test } from 'vitest';
import { frame, head } from '../fixtures/kernel/frames.js';
import { closeAndCheckLeaks, fails } from '../support/kernel.js';
import { FRAMINGS, type FramingName, raw, type Step, utf8 } from '../support/kernel-raw.js';
import { noProcesses } from '../support/leaks.js';

closeAndCheckLeaks();

interface Breach {
  readonly name: string;
  readonly on?: readonly FramingName[];
  readonly steps: (framing: FramingName) => Step[];
  readonly cause: string | RegExp;
  readonly hint?: RegExp;
}

const HEADED = ['content-length', 'headers'] as const;
const PREFIXED = ['length-prefix'] as const;
const ANSWER = '{"jsonrpc":"2.0","id":2,"result":"żółć, 日本語"}';
const writes = (text: string) => (): Step[] => [['write', text]];
const writesHex = (hex: string) => writes(Buffer.from(hex, 'hex').toString('latin1'));
const frames = (body: string) => (): Step[] => [['frames', [body]]];
const answers = (result: string) => frames(`{"jsonrpc":"2.0","id":$id,"result":${result}}`);

const BREACHES: Breach[] = [
  {
    name: 'a length counted in characters',
    on: [...HEADED, ...PREFIXED],
    steps: (framing) => [['write', head(framing, ANSWER.length) + utf8(ANSWER)]],
    cause: 'counted in characters',
  },
  { name: 'a text-mode stdout', on: HEADED, steps: writes('Content-Length: 2\r\r\n\r\r\n{}'), cause: 'text mode' },
  { name: 'a log line between frames', steps: writes('Working hard\n'), cause: /"Working hard\\n".*log to stderr/ },
  {
    name: 'a log line that looks like a header',
    on: ['content-length', 'length-prefix', 'lines'],
    steps: writes('INFO: ready\n'),
    cause: /"INFO: ready\\n".*log to stderr/,
  },
  { name: 'a print with no line break', steps: writes('50% '), cause: /"50% ".*log to stderr/ },
  { name: 'a coloured log line', steps: writes('\x1b[32mok\n'), cause: '"\\u001b[32mok\\n"' },
  { name: 'a JSON log line', steps: writes('{"level":"info"}\n'), cause: 'level', hint: /stderr|print/ },
  { name: 'a printed object', steps: writes('{ ready: true }\n'), cause: '{ ready: true }', hint: /stderr|print/ },
  {
    name: 'a Content-Length header in another framing',
    on: ['length-prefix', 'lines'],
    steps: writes(frame('content-length', '{}')),
    cause: 'which is a Content-Length header where',
  },
  {
    name: 'a binary length in another framing',
    on: [...HEADED, 'lines'],
    steps: writes(frame('length-prefix', '{"a":1234}')),
    cause: 'which is a binary length where',
  },
  {
    name: 'a line of JSON in another framing',
    on: [...HEADED, ...PREFIXED],
    steps: writes(frame('lines', utf8(ANSWER))),
    cause: 'which is a bare line of JSON where',
  },
  { name: 'a little-endian length', on: PREFIXED, steps: writesHex('2a00000000000000'), cause: 'wrong byte order' },
  { name: 'a 4-byte length', on: PREFIXED, steps: writesHex('0000002a7b226a73'), cause: '4-byte length' },
  ...[0n, 2n ** 53n + 1n, 2n ** 64n - 1n].flatMap((length): Breach[] => {
    const common = { name: `the length ${length}`, cause: `announced a message of ${length} bytes` };
    return [
      { ...common, on: PREFIXED, steps: writesHex(length.toString(16).padStart(16, '0')) },
      { ...common, on: HEADED, steps: writes(`Content-Length: ${length}\r\n\r\n`) },
    ];
  }),
  { name: 'a negative length', on: HEADED, steps: writes('Content-Length: -1\r\n\r\n'), cause: 'not a number' },
  { name: 'two lengths', on: HEADED, steps: writes('Content-Length: 2\r\n'.repeat(2)), cause: 'two Content-Length' },
  { name: 'a missing blank line', on: HEADED, steps: writes('Content-Length: 2\r\n{}'), cause: 'no blank line' },
  {
    name: 'an endless header',
    on: HEADED,
    steps: () => [
      ['write', 'Content-Type: '],
      ['forever', 'x'.repeat(100)],
    ],
    cause: 'more than 8192 bytes of headers',
  },
  {
    name: 'headers without end',
    on: HEADED,
    steps: () => [['forever', 'Content-Type: x\r\n']],
    cause: 'more than 8192 bytes of headers',
  },
  {
    name: 'an endless line',
    on: ['lines'],
    steps: () => [['forever', '{'.repeat(65_536)]],
    cause: 'the limit is 67108864 bytes',
  },
  {
    name: 'JSON nested 100,000 deep',
    steps: answers('['.repeat(100_000) + ']'.repeat(100_000)),
    cause: 'deeper than the limit of 256',
  },
  { name: 'invalid UTF-8', steps: answers('"\xff\xfe"'), cause: 'invalid UTF-8' },
  { name: 'a message without "jsonrpc"', steps: frames('{"id":$id,"result":1}'), cause: 'lacks "jsonrpc"' },
  { name: 'a batch', on: HEADED, steps: frames('[]'), cause: 'batches are not supported' },
];

describe.each(FRAMINGS)('%s', (framing) => {
  for (const { name, on = FRAMINGS, steps, cause, hint } of BREACHES) {
    if (!on.includes(framing)) continue;
    test(`${name} fails every open call at once and ends the process`, async () => {
      const plugin = raw({ framing });
      const calls = [plugin.call('act', [...steps(framing), ['hang']]), plugin.call('echo', 'bystander')];
      const [error] = await Promise.all(calls.map((call) => fails(call, 'protocol', cause)));
      if (hint) expect(error?.hint).toMatch(hint);
      await noProcesses();
    });
  }

  test('a banner before the first frame is quoted at once', async () => {
    const plugin = raw({ framing, atStart: [['write', 'Starting v1.2\n'], ['hang']] });
    await fails(plugin.call('echo', 1), 'protocol', /"Starting v1.2\\n".*log to stderr/);
  });
});
