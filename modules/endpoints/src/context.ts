import { CONTEXT_LENGTH } from './limits.js';

export function textBefore(text: string, index: number): string {
  return text.slice(Math.max(0, index - CONTEXT_LENGTH), index);
}

export function textAfter(text: string, index: number): string {
  return text.slice(index, index + CONTEXT_LENGTH);
}

/** Where the run of these characters that ends at `index` starts, looking back no further than `most`. */
export function startOfRun(text: string, index: number, character: RegExp, most: number): number {
  let start = index;
  while (index - start < most && character.test(text.charAt(start - 1))) start--;
  return start;
}
