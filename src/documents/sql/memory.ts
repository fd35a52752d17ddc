import { QUERY_MEMORY } from '../limits.js';

const PAGE_BYTES = 65_536;

declare const WebAssembly: { Memory: { prototype: { grow(pages: number): number } } };

/**
 * Bounds the further growth of all WebAssembly memory in this thread, which SQLite then reports as "out of memory".
 * Its own hard_heap_limit does nothing in a build that keeps no memory statistics, as this one.
 */
export function boundMemory(): void {
  const { prototype } = WebAssembly.Memory;
  const { grow } = prototype;
  let left = QUERY_MEMORY / PAGE_BYTES;
  prototype.grow = function (pages: number): number {
    if (pages > left) throw new RangeError('out of memory');
    left -= pages;
    return grow.call(this, pages);
  };
}
