import zlib from 'node:zlib';

const TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let value = byte;
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? (value >>> 1) ^ 0xedb88320 : value >>> 1;
  return value;
});

export function portableCrc32(piece: Uint8Array, previous: number): number {
  let value = ~previous;
  for (const byte of piece) value = (TABLE[(value ^ byte) & 0xff] as number) ^ (value >>> 8);
  return ~value >>> 0;
}

// Node has its own from 20.15.
const crc32: typeof portableCrc32 = zlib.crc32 ?? portableCrc32;

/** The size and CRC of what has passed, to compare with what an archive recorded. */
export class Tally {
  size = 0;
  crc = 0;

  add(piece: Buffer): void {
    this.size += piece.length;
    // zlib answers 0 for an empty buffer, whatever came before.
    if (piece.length) this.crc = crc32(piece, this.crc);
  }
}
