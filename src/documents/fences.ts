export interface Span {
  readonly start: number;
  readonly end: number;
}

const FENCE_LINE = /(?<=^|\n) {0,3}(`{3,}|~{3,})([^\n]*)/g;

/** The fenced code blocks from `from` on, in order. One that is never closed ends at Infinity. */
export function fencedSpans(text: string, from: number): Span[] {
  const spans: Span[] = [];
  let open: { start: number; fence: string } | undefined;
  for (const { 0: line, 1: fence = '', 2: rest = '', index } of text.slice(from).matchAll(FENCE_LINE)) {
    if (!open) {
      open = { start: from + index, fence };
    } else if (fence.startsWith(open.fence) && rest.trim() === '') {
      spans.push({ start: open.start, end: from + index + line.length });
      open = undefined;
    }
  }
  return open ? [...spans, { start: open.start, end: Infinity }] : spans;
}
