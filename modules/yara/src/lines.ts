const NEWLINE = 0x0a;
const HEAD_BYTES = 8192;

/** The line of each offset, in one pass. Content with a zero byte near its start is not text, and has no lines. */
export function linesAt(content: Buffer, offsets: readonly number[]): Map<number, number> {
  const lines = new Map<number, number>();
  if (content.subarray(0, HEAD_BYTES).includes(0)) return lines;
  let line = 1;
  let end = content.indexOf(NEWLINE);
  for (const offset of offsets.toSorted((a, b) => a - b)) {
    for (; end >= 0 && end < offset; end = content.indexOf(NEWLINE, end + 1)) line++;
    lines.set(offset, line);
  }
  return lines;
}
