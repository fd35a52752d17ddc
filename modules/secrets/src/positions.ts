import { StringDecoder } from 'node:string_decoder';
import type { Component } from 'outrigger/xila';
import { decodeWide, type Layout } from './layout.js';
import { WINDOW_BYTES } from './limits.js';

export interface Place {
  line?: number;
  column?: number;
  readonly offset: number;
  readonly length: number;
}

/** Gives each place its line and column, in one pass. Columns count UTF-16 code units, as editors and SARIF do. */
export function addPositions(places: readonly Place[], component: Component, { encoding, start }: Layout): void {
  if (encoding === 'binary') return;
  const decoder = new StringDecoder();
  let offset = start;
  let line = 1;
  let column = 1;
  for (const place of places.toSorted((a, b) => a.offset - b.offset)) {
    while (offset < place.offset) {
      const end = Math.min(place.offset, offset + WINDOW_BYTES);
      const bytes = component.slice(offset, end);
      const text = encoding === 'utf-8' ? decoder.write(bytes) : decodeWide(bytes, encoding);
      let lineStart = 0;
      for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', lineStart)) {
        lineStart = index + 1;
        line++;
        column = 1;
      }
      column += text.length - lineStart;
      offset = end;
    }
    column += decoder.end().length;
    place.line = line;
    place.column = column;
  }
}
