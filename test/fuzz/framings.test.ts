import fc from 'fast-check';
import { expect } from 'vitest';
import { DEFAULT_LIMITS } from '../../build/rpc/limits.js';
import { BULK_BYTES } from '../../build/wire/bulk.js';
import { type FramingName, framings } from '../../build/wire/framings.js';
import { parseBody } from '../../build/wire/parse.js';
import { WireError } from '../../build/wire/wire-error.js';
import { chunkSizes, chunksOf, damaged, soup } from './damage.js';
import { fuzz, outcome } from './fuzz.js';

/** Small, so that inputs fall on both sides of each. */
const LIMITS = { messageBytes: 100, headerBytes: 120, depth: 4, values: 12 };
const FRAME_WORDS = ['Content-Length: ', 'content-length:', ':', '\r\n\r\n', '\r\r\n', '0', '9', '-', '{', '\0\0\0\0'];
const JSON_WORDS = ['"', '\\"', '\\\\', '\\u0041', '\\ud800', '[', ']', '{', '}', ',', ':', '","', '\ufffd', '\x7f'];

const body = fc.nat(LIMITS.messageBytes + 5).map((length) => `{${'x'.repeat(length)}`);
const other = fc.constantFrom('', '', 'Content-Type: a\r\n', 'X: b\n', `Content-${'y'.repeat(54)}: c\r\n`);
const lineEnd = fc.constantFrom('\r\n', '\r\n', '\n');
const headed = fc
  .tuple(other, fc.constantFrom('Content-Length: ', 'content-length:', 'Content-Length: 00'), lineEnd, other, body)
  .map(([before, name, end, after, text]) => `${before}${name}${text.length}${end}${after}${end}${text}`);
const FRAMES: Record<FramingName, fc.Arbitrary<string>> = {
  'content-length': headed,
  headers: headed,
  'length-prefix': body.map((text) => framings['length-prefix'].head(text.length) + text),
  lines: fc.tuple(soup([' ', '\n', '\r'], 2), body, lineEnd).map((parts) => parts.join('')),
};

function decode(name: FramingName, wire: Buffer, sizes: number[]) {
  const bodies: string[] = [];
  const decoder = framings[name].decoder(LIMITS, (buffer, start, end) => {
    bodies.push(buffer.toString('latin1', start, end));
  });
  const { error } = outcome(() => {
    for (const chunk of chunksOf(wire, sizes)) decoder.push(chunk);
  }, WireError);
  if (error) expect(error.message).toMatch(/^\P{Cc}{1,1000}$/u);
  return { bodies, ending: error ? 'refused' : decoder.unfinished() };
}

for (const name of Object.keys(FRAMES) as FramingName[]) {
  const frames = fc.array(FRAMES[name], { minLength: 1, maxLength: 3 }).map((all) => all.join(''));
  const inputs = fc.tuple(damaged(frames, FRAME_WORDS), chunkSizes);
  fuzz(`damaged ${name} frames have one outcome, however they are split`, inputs, ([wire, sizes]) => {
    const whole = decode(name, wire, [Infinity]);
    expect([decode(name, wire, [1]), decode(name, wire, sizes)]).toEqual([whole, whole]);
    for (const text of whole.bodies) {
      expect(text.length > 0 && text.length <= LIMITS.messageBytes && wire.includes(text, 'latin1')).toBe(true);
    }
    return whole.bodies.length > 0;
  });
}

function readsAsJsonParse(bytes: Buffer, offset: number): boolean {
  const padded = Buffer.concat([Buffer.alloc(offset, '"'), bytes, Buffer.from('"}')]);
  const ours = outcome(() => parseBody(padded, offset, offset + bytes.length, DEFAULT_LIMITS), WireError);
  const theirs = outcome(
    () => JSON.parse(new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes)),
    Error,
  );
  expect(JSON.stringify(ours.value)).toBe(JSON.stringify(theirs.value));
  return !ours.error;
}

const json = fc.json({ maxDepth: 3, stringUnit: fc.constantFrom('a', 'é', ...JSON_WORDS) });
fuzz('a body reads as JSON.parse reads it', fc.tuple(damaged(json, JSON_WORDS), fc.nat(3)), (input) =>
  readsAsJsonParse(...input),
);

// The damage is done before the bulk goes in, so that it falls near the edges, where the quick reading decides.
const around = fc.tuple(json, json).map(([before, after]) => `{"a":${before},"b":["@"],"c":${after}}`);
const bulky = fc.tuple(damaged(around, [...JSON_WORDS, '@', '"b":']), fc.constantFrom('Q', ' ', '1'), fc.nat(3));
fuzz('a body with a bulk string reads as JSON.parse reads it', bulky, ([bytes, filler, offset]) => {
  const text = bytes.toString('latin1').replace('@', filler.repeat(BULK_BYTES + offset));
  return readsAsJsonParse(Buffer.from(text, 'latin1'), offset);
});

const children = (value: unknown): unknown[] | undefined =>
  typeof value === 'object' && value !== null ? Object.values(value) : undefined;
const depthOf = (value: unknown): number => Math.max(-1, ...(children(value)?.concat(0).map(depthOf) ?? [])) + 1;
const countOf = (value: unknown): number =>
  children(value)?.reduce((sum: number, inner) => sum + countOf(inner), children(value)?.length || 1) ?? 0;
const nested = fc.json({ maxDepth: 6, depthSize: 'large', stringUnit: fc.constantFrom(...JSON_WORDS) });
fuzz('the limits count structure, and nothing inside a string', nested, (text) => {
  const value = JSON.parse(text);
  const { error } = outcome(() => parseBody(Buffer.from(text), 0, Buffer.byteLength(text), LIMITS), WireError);
  expect(Boolean(error)).toBe(depthOf(value) > LIMITS.depth || countOf(value) > LIMITS.values);
  return !error;
});
