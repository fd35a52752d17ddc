import { createBrotliDecompress } from 'node:zlib';
import type { Entry, Extraction } from 'outrigger/xila';
import { type Bytes, PIECE_BYTES } from './bytes.js';
import { decompressedEntries } from './decompressed.js';
import { decodePieces } from './inflate.js';

export function brotliEntries(bytes: Bytes, path: string, extraction: Extraction): AsyncGenerator<Entry> {
  return decompressedEntries(unbrotli(bytes, extraction), path, extraction);
}

async function* unbrotli(bytes: Bytes, { problem }: Extraction): AsyncGenerator<Buffer, void> {
  const engine = createBrotliDecompress({ chunkSize: PIECE_BYTES });
  const { end, fault } = yield* decodePieces(engine, bytes.pieces(0, bytes.size), 0);
  // Brotli has no magic number, so nothing tells damage from another kind of file with the same name.
  if (fault) problem(`the brotli data is ${fault}, or the file is not brotli; the rest was not examined`);
  else if (end < bytes.size) problem(`${bytes.size - end} bytes after the end of the brotli data were not examined`);
}
