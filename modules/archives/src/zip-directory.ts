import { type Entry, RandomAccessReader, ZipFile } from 'yauzl';
import type { Bytes } from './bytes.js';
import type { Directory } from './zip-end.js';

const FIXED_BYTES = 46;

class DirectoryReader extends RandomAccessReader {
  readonly #bytes: Bytes;

  constructor(bytes: Bytes) {
    super();
    this.#bytes = bytes;
  }

  override read(
    target: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null) => void,
  ): void {
    const copied = this.#bytes.read(position, length).copy(target, offset);
    done(copied < length ? new Error('a record runs past the end of the file') : null);
  }
}

/** The records of the central directory. It throws at one that is damaged. */
export async function* directoryRecords(bytes: Bytes, { start, end }: Directory): AsyncGenerator<Entry> {
  if (start === end) return;
  // The directory's length ends the list, not its count, which some tools let wrap at 65,536.
  const count = Number.POSITIVE_INFINITY;
  const [autoClose, lazy, decodeNames, checkSizes] = [false, true, false, false];
  const reader = new DirectoryReader(bytes.fork());
  const zip = new ZipFile(reader, start, bytes.size, count, '', autoClose, lazy, decodeNames, checkSizes);
  let at = start;
  for await (const record of zip.eachEntry()) {
    at += FIXED_BYTES + record.fileNameLength + record.extraFieldLength + record.fileCommentLength;
    if (at > end) throw new Error('a record runs past the end of the directory');
    yield record;
    if (at === end) return;
  }
}
