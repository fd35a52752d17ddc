export interface Span {
  readonly start: number;
  readonly end: number;
}

const LINE = /[^\n]+/g;
/** Indentation and quote marks, then any list markers, then the fence and what follows it. */
const FENCE = /^([ \t>]{0,200})((?:(?:[-*+]|\d{1,9}[.)]) {1,4}){0,8})(`{3,}|~{3,})(.*)/s;

interface Open {
  readonly start: number;
  readonly fence: string;
  readonly column: number;
  /** It is in a list or a quote, and so ends with that. */
  readonly contained: boolean;
}

/** The fenced code blocks from `from` on, in order. One that is never closed ends at Infinity. */
export function fencedSpans(text: string, from: number): Span[] {
  const spans: Span[] = [];
  let open: Open | undefined;
  for (const { 0: line, index } of text.slice(from).matchAll(LINE)) {
    const start = from + index;
    const [, indent = '', markers = '', fence, rest = ''] = FENCE.exec(line) ?? [];
    const closes = open && fence?.startsWith(open.fence) && !markers && rest.trim() === '' && fitsUnder(indent, open);
    if (open && (closes || (open.contained && /^[^\s>]/.test(line)))) {
      spans.push({ start: open.start, end: closes ? start + line.length : start });
      open = undefined;
    }
    // Backticks that are closed on the same line are a code span.
    if (!open && !closes && fence && !(fence.startsWith('`') && rest.includes('`'))) {
      const contained = markers !== '' || !/^ {0,3}$/.test(indent);
      open = { start, fence, column: contained ? indent.length + markers.length : 0, contained };
    }
  }
  return open ? [...spans, { start: open.start, end: Infinity }] : spans;
}

function fitsUnder(indent: string, { contained, column }: Open): boolean {
  return contained ? indent.length <= column + 3 : /^ {0,3}$/.test(indent);
}
