import type { Component } from 'outrigger/xila';
import { MARGIN_BYTES, WINDOW_BYTES } from './limits.js';

/** A stretch of a component as text. */
export interface Window {
  readonly text: string;
  /** Windows overlap. Outside these indexes an endpoint may be cut short, and another window has it whole. */
  readonly from: number;
  readonly to: number;
  /** In a binary, strings are ASCII and may run into one another. In configuration, values need no quotes. */
  readonly kind: 'binary' | 'configuration' | 'text';
}

type Decode = (bytes: Buffer) => string;

/** A character that a window's edge cuts in two is decoded as up to this many. */
const SLACK = 4;

const narrow: Decode = (bytes) => bytes.toString('latin1');
const utf8: Decode = (bytes) => bytes.toString();
const wide: Decode = (bytes) => bytes.toString('utf16le');
const wideAtOdd: Decode = (bytes) => bytes.toString('utf16le', 1);
const wideBigEndian: Decode = (bytes) => wide(Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16());

export function* windowsOf(component: Component): Iterable<Window> {
  const { tags, media_type, size } = component;
  const isText = tags.includes('text');
  const kind = tags.includes('config-file') ? 'configuration' : 'text';
  const charset = /charset=(utf-16[lb]e)$/.exec(media_type)?.[1];
  for (let start = 0; start < size; start += WINDOW_BYTES) {
    const lead = Math.min(start, MARGIN_BYTES);
    const bytes = component.slice(start - lead, start + WINDOW_BYTES + MARGIN_BYTES);
    const read = (decode: Decode, as: Window['kind']): Window => {
      const text = decode(bytes);
      const from = decode(bytes.subarray(0, lead)).length - SLACK;
      return { text, from, to: text.length - decode(bytes.subarray(lead + WINDOW_BYTES)).length + SLACK, kind: as };
    };
    if (charset) {
      yield read(charset === 'utf-16be' ? wideBigEndian : wide, kind);
      continue;
    }
    yield isText ? read(utf8, kind) : read(narrow, 'binary');
    // Wide strings start at any offset. Text has them too, once PowerShell's `>>` has appended to it.
    if (bytes.includes(0)) yield* [read(wide, 'binary'), read(wideAtOdd, 'binary')];
  }
}
