import type { Component } from 'outrigger/xila';

export interface Layout {
  readonly encoding: 'binary' | 'utf-8' | 'utf-16le' | 'utf-16be';
  /** The offset of the first character, after any byte order mark. */
  readonly start: number;
}

const BYTE_ORDER_MARKS = {
  'utf-8': Buffer.of(0xef, 0xbb, 0xbf),
  'utf-16le': Buffer.of(0xff, 0xfe),
  'utf-16be': Buffer.of(0xfe, 0xff),
};

export function layoutOf(component: Component): Layout {
  if (!component.tags.includes('text')) return { encoding: 'binary', start: 0 };
  const charset = /charset=(utf-16[lb]e)$/.exec(component.media_type)?.[1];
  const encoding = charset === 'utf-16le' || charset === 'utf-16be' ? charset : 'utf-8';
  const mark = BYTE_ORDER_MARKS[encoding];
  return { encoding, start: mark.equals(component.slice(0, mark.length)) ? mark.length : 0 };
}

/** One character for each two bytes, also where they are not valid UTF-16. */
export function decodeWide(bytes: Buffer, encoding: Layout['encoding']): string {
  const even = bytes.subarray(0, bytes.length - (bytes.length % 2));
  return (encoding === 'utf-16be' ? Buffer.from(even).swap16() : even).toString('utf16le');
}
