import { isUtf8 } from 'node:buffer';

/** A name as text. A byte that is not UTF-8 becomes `%E9`, so that different names stay different. */
export function decodeName(raw: Buffer): string {
  if (isUtf8(raw)) return raw.toString();
  let name = '';
  for (let at = 0; at < raw.length; ) {
    const length = [1, 2, 3, 4].find((count) => isUtf8(raw.subarray(at, at + count)));
    name += length ? raw.toString('utf8', at, at + length) : `%${raw.toString('hex', at, at + 1).toUpperCase()}`;
    at += length ?? 1;
  }
  return name;
}
