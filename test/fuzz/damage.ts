import fc from 'fast-check';

const place = fc.noBias(fc.nat(2 ** 24));
const ANYWHERE = ['\0', '\n', '\r', '\r\n', '\t', ' ', '"', '\\', '\ufeff', '\u2028', '\u0085', 'é', '🛶'];

/** Text made of these words, in any order. */
export const soup = (words: readonly string[], maxLength = 12): fc.Arbitrary<string> =>
  fc.string({ unit: fc.constantFrom(...words), maxLength, size: 'max' });

/** Valid inputs after up to three edits: bytes cut, changed or copied, or one of the grammar's `words` put in. */
export function damaged(valid: fc.Arbitrary<string | Buffer>, words: readonly string[]): fc.Arbitrary<Buffer> {
  const word = fc.constantFrom(...words, ...ANYWHERE).map((text) => Buffer.from(text));
  const byte = fc.nat(255).map((value) => Buffer.of(value));
  const copy = fc.tuple(place, fc.nat(60));
  const edit = fc.tuple(place, fc.constantFrom(0, 0, 0, 1, 1, 2, 9, Infinity), fc.oneof(word, word, byte, copy));
  return fc.tuple(valid, fc.array(edit, { maxLength: 3 })).map(([input, edits]) =>
    edits.reduce((bytes, [anywhere, removed, put]) => {
      const within = (offset: number): number => offset % (bytes.length + 1);
      const added = Array.isArray(put) ? bytes.subarray(within(put[0]), within(put[0]) + put[1]) : put;
      return Buffer.concat([bytes.subarray(0, within(anywhere)), added, bytes.subarray(within(anywhere) + removed)]);
    }, Buffer.from(input)),
  );
}

export const chunkSizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1, maxLength: 5 });

export function* chunksOf(bytes: Buffer, sizes: readonly number[]): Generator<Buffer> {
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const chunk = Buffer.from(bytes.subarray(at, at + (sizes[turn % sizes.length] as number)));
    at += chunk.length;
    yield chunk;
  }
}
