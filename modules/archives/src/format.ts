import { type Bytes, isZero } from './bytes.js';
import { BLOCK, isTarHeader, startsTar } from './tar-block.js';
import { endsLikeZip } from './zip-end.js';
import { DESCRIPTOR, LOCAL_HEADER } from './zip-local.js';

export const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

/** Decides by content, the strongest evidence first: a tar starts with a name, which can imitate any magic number. */
export function formatOf(bytes: Bytes): 'zip' | 'tar' | 'gzip' | 'asar' | undefined {
  const head = bytes.read(0, BLOCK);
  if (isTarHeader(head)) return 'tar';
  if (bytes.has(GZIP_MAGIC, 0)) return 'gzip';
  if (bytes.has(LOCAL_HEADER, 0)) return 'zip';
  if (head.length > 16 && head.readUInt32LE(0) === 4 && head.toString('latin1', 16, 17) === '{') return 'asar';
  if (startsTar(head)) return 'tar';
  // The first part of a split zip starts with a descriptor's signature.
  if (endsLikeZip(bytes) || bytes.has(DESCRIPTOR, 0)) return 'zip';
  // A tar without entries is only its end marker.
  return head.length === BLOCK && isZero(head) ? 'tar' : undefined;
}
