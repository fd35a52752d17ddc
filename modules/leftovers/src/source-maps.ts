import type { Component } from 'outrigger/xila';
import type { Check } from './check.js';
import { MARGIN_LENGTH, WINDOW_BYTES } from './limits.js';
import { INLINE_SOURCE_MAP, SOURCE_MAP } from './rules.js';

/** A list with one source in it that is neither null nor empty. */
const EMBEDDED = /"sourcesContent"\s*:\s*\[(?:\s*(?:null|"")\s*,){0,10000}\s*"[^"]/;
const INLINE = /[#@] ?sourceMappingURL=data:application\/json;(?:charset[=:][\w-]{1,16};)?base64,/g;
/** The maps of an installed package are its author's choice, and whoever can install it has them. */
const DEPENDENCY = /(?:^|\/)node_modules\//;

function embedsSource(pieces: Iterable<Buffer>): boolean {
  let text = '';
  for (const piece of pieces) {
    text = text.slice(-MARGIN_LENGTH) + piece.toString('latin1');
    if (EMBEDDED.test(text)) return true;
  }
  return false;
}

/** Decodes the base64 that starts here. Pieces grow, so that a file of many tiny maps is not read many times. */
function* decodedFrom(component: Component, start: number): Iterable<Buffer> {
  for (let at = start, size = 256; at < component.size; at += size, size = Math.min(size * 2, WINDOW_BYTES)) {
    const text = component.slice(at, at + size).toString('latin1');
    const end = text.search(/[^A-Za-z\d+/]/);
    yield Buffer.from(end < 0 ? text : text.slice(0, end), 'base64');
    if (end >= 0) return;
  }
}

export const sourceMap: Check = {
  suspects: ({ path, tags }) => tags.includes('source-map') && !DEPENDENCY.test(path),
  confirm: (component) => (embedsSource(component.chunks(WINDOW_BYTES)) ? SOURCE_MAP : undefined),
};

export const inlineSourceMap: Check = {
  suspects: ({ name, path }) => /\.(?:[cm]?js|css|html?|jsbundle|bundle)$/.test(name) && !DEPENDENCY.test(path),
  confirm(component) {
    for (let start = 0; start < component.size; start += WINDOW_BYTES) {
      const text = component.slice(start, start + WINDOW_BYTES + MARGIN_LENGTH).toString('latin1');
      for (const { 0: opening, index } of text.matchAll(INLINE)) {
        const offset = start + index;
        if (embedsSource(decodedFrom(component, offset + opening.length))) {
          return { ...INLINE_SOURCE_MAP, locations: [{ offset }] };
        }
      }
    }
    return undefined;
  },
};
