export const BLOCK = 512;

const CHECKSUM = { start: 148, end: 156 };
const SPACE = 32;

/** A v7 header has no magic number, so the checksum is the only mark that all headers share. */
export function isTarHeader(block: Buffer): boolean {
  if (block.length < BLOCK) return false;
  const recorded = Number.parseInt(block.toString('latin1', CHECKSUM.start, CHECKSUM.end), 8);
  if (Number.isNaN(recorded)) return false;
  let sum = 0;
  for (let at = 0; at < BLOCK; at++) sum += at >= CHECKSUM.start && at < CHECKSUM.end ? SPACE : (block[at] as number);
  return sum === recorded;
}

/** True as well for a first header that is damaged but still has its magic number. */
export function startsTar(block: Buffer): boolean {
  return isTarHeader(block) || ['ustar\x0000', 'ustar  \x00'].includes(block.toString('latin1', 257, 265));
}

export function wholeBlocks(size: number): number {
  return Math.ceil(size / BLOCK) * BLOCK;
}
