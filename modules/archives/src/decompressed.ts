import type { Entry, Extraction } from 'outrigger/xila';
import { BLOCK, startsTar } from './tar-block.js';

/** The entries of the tar that the compressed file at `path` holds, or else its one file. */
export async function* decompressedEntries(
  rest: AsyncGenerator<Buffer, void>,
  path: string,
  extraction: Extraction,
): AsyncGenerator<Entry> {
  let head = Buffer.alloc(0);
  while (head.length < BLOCK) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* content(): AsyncGenerator<Buffer> {
    yield head;
    yield* rest;
  }
  if (startsTar(head.subarray(0, BLOCK))) yield* (await import('./tar.js')).tarEntries(content(), extraction);
  else yield { path: innerName(path), content: content() };
}

function innerName(path: string): string {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return name.replace(/(?<=.)\.(?:gz|br)$/i, '').replace(/\.tgz$/i, '.tar');
}
