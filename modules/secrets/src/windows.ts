import type { Component } from 'outrigger/xila';
import { decodeWide, type Layout } from './layout.js';
import { MARGIN_BYTES, WINDOW_BYTES } from './limits.js';

/** A stretch of a component, read so that every character has the same width and an index gives an offset. */
export interface Window {
  readonly text: string;
  /** Bytes for each character. At 1, the text is Latin-1. */
  readonly width: 1 | 2;
  /** The offset of the text's first character. */
  readonly offset: number;
  /** Windows overlap. A secret belongs to the one where it starts at `from` or later, and before `to`. */
  readonly from: number;
  readonly to: number;
  readonly binary: boolean;
}

export function* windowsOf(component: Component, { encoding, start }: Layout): Iterable<Window> {
  for (let from = start; from < component.size; from += WINDOW_BYTES) {
    const to = from + WINDOW_BYTES;
    const offset = Math.max(start, from - MARGIN_BYTES);
    const bytes = component.slice(offset, to + MARGIN_BYTES);
    if (encoding === 'utf-16le' || encoding === 'utf-16be') {
      yield { text: decodeWide(bytes, encoding), width: 2, offset, from, to, binary: false };
      continue;
    }
    yield { text: bytes.toString('latin1'), width: 1, offset, from, to, binary: encoding === 'binary' };
    // Wide strings start at any offset. Text has them too, once PowerShell's `>>` has appended to it.
    if (!bytes.includes(0)) continue;
    for (const shift of [0, 1]) {
      const text = decodeWide(bytes.subarray(shift), 'utf-16le');
      yield { text, width: 2, offset: offset + shift, from, to, binary: true };
    }
  }
}

/** The characters that a part of a window stands for, as a copy that does not keep the window in memory. */
export function textAt({ text, width }: Window, start: number, end: number): string {
  const part = text.slice(start, end);
  return width === 1 ? Buffer.from(part, 'latin1').toString() : Buffer.from(part).toString();
}
