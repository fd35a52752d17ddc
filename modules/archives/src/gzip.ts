import type { Entry, Extraction } from 'outrigger/xila';
import type { Bytes } from './bytes.js';
import { Tally } from './crc32.js';
import { decompressedEntries } from './decompressed.js';
import { GZIP_MAGIC } from './format.js';
import { inflate } from './inflate.js';

const DEFLATE = 8;
const FLAG = { headerCrc: 2, extra: 4, name: 8, comment: 16 };
const NUL = Buffer.alloc(1);
const TRUNCATED = 'the gzip is truncated';

export function gzipEntries(bytes: Bytes, path: string, extraction: Extraction): AsyncGenerator<Entry> {
  return decompressedEntries(gunzip(bytes, extraction), path, extraction);
}

/** Reads the members' frames here, because zlib's gunzip drops good output at a wrong CRC or at trailing data. */
async function* gunzip(bytes: Bytes, { problem }: Extraction): AsyncGenerator<Buffer, void> {
  let at = 0;
  while (bytes.has(GZIP_MAGIC, at)) {
    const header = bytes.read(at, 12);
    if (header.length < 12) return problem(TRUNCATED);
    if (header[2] !== DEFLATE) return problem(`the gzip header at byte ${at} is damaged; the rest was not examined`);
    const tally = new Tally();
    const { end, fault } = yield* inflate(bytes, dataStart(bytes, at, header), bytes.size, (piece) => tally.add(piece));
    if (fault === 'damaged') return problem(`the gzip is damaged near byte ${end}; the rest was not examined`);
    const trailer = bytes.read(end, 8);
    if (fault || trailer.length < 8) return problem(TRUNCATED);
    if (trailer.readUInt32LE(0) !== tally.crc) problem('the gzip is damaged: its content does not match its CRC');
    else if (trailer.readUInt32LE(4) !== tally.size % 2 ** 32) {
      problem('the gzip is damaged: its content does not match its recorded size');
    }
    at = bytes.skipZeros(end + trailer.length, bytes.size);
  }
  if (at < bytes.size) problem(`${bytes.size - at} bytes after the end of the gzip were not examined`);
}

function dataStart(bytes: Bytes, member: number, header: Buffer): number {
  const flags = header.readUInt8(3);
  let at = member + 10;
  if (flags & FLAG.extra) at += 2 + header.readUInt16LE(10);
  if (flags & FLAG.name) at = bytes.find(NUL, at, bytes.size) + 1;
  if (flags & FLAG.comment) at = bytes.find(NUL, at, bytes.size) + 1;
  return flags & FLAG.headerCrc ? at + 2 : at;
}
