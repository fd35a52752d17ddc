import { closeSync, constants, createReadStream, fstatSync, readFileSync } from 'node:fs';
import { INLINE_BYTES } from '../protocols/xila/forms.js';
import { openUnder } from './confine.js';
import { type Content, ContentWriter, contentOf } from './content.js';
import type { Spool } from './spool.js';

/** The file may have become a link or a pipe since the walk saw it. */
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

interface Reading {
  readonly spool: Spool;
  readonly signal: AbortSignal | undefined;
  readonly root: string | undefined;
}

/** Reads a file of the build. A large one is copied to the spool, so that plugins get the bytes of its digest. */
export async function readBuildFile(location: Buffer, { spool, signal, root }: Reading): Promise<Content> {
  // For the many small files of a build, synchronous calls cost a fraction of a trip through the thread pool.
  const fd = openUnder(root, location, FLAGS);
  let stream: AsyncIterable<Buffer> | undefined;
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) throw new Error('it is no longer a regular file');
    if (stats.size <= INLINE_BYTES) return contentOf(readFileSync(fd));
    stream = createReadStream('', { fd, highWaterMark: 1024 * 1024, end: stats.size - 1 });
  } finally {
    if (!stream) closeSync(fd);
  }
  const writer = new ContentWriter(spool);
  try {
    for await (const piece of stream) {
      signal?.throwIfAborted();
      await writer.write(piece);
    }
    return await writer.finish();
  } catch (error) {
    await writer.abandon();
    throw error;
  }
}
