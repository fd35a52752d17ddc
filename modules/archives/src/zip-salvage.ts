import type { Entry, Extraction } from 'outrigger/xila';
import type { Bytes } from './bytes.js';
import type { Range } from './unlisted.js';
import { DESCRIPTOR, FLAG, LOCAL_HEADER, readLocalHeader } from './zip-local.js';
import { memberContent, memberPath, obstacle, STORED } from './zip-member.js';

/** Finds entries by their own headers, in a part of a zip that no directory describes. */
export function* salvage(bytes: Bytes, [start, end]: Range, extraction: Extraction): Generator<Entry> {
  for (let at = bytes.find(LOCAL_HEADER, start, end); at < end; at = bytes.find(LOCAL_HEADER, at, end)) {
    const header = readLocalHeader(bytes, at);
    if (!header) {
      at += LOCAL_HEADER.length;
      continue;
    }
    const { flags, method, dataStart } = header;
    const path = memberPath(header.name, flags);
    at = dataStart;
    const reason = obstacle(flags, method);
    if (reason) {
      extraction.problem(reason, path);
      continue;
    }
    const recorded = flags & FLAG.descriptor ? undefined : header;
    if (path.endsWith('/') && header.size === 0) continue;
    // Without a recorded size, deflated data still marks its own end.
    let dataEnd = recorded ? dataStart + recorded.storedSize : end;
    if (!recorded && method === STORED) dataEnd = descriptorAfter(bytes, dataStart, end);
    // The search goes on after the data, so that the entries of a stored zip are not taken for this one's.
    async function* content(): AsyncGenerator<Buffer> {
      at = yield* memberContent(bytes, { path, method, dataStart, dataEnd, recorded }, extraction);
    }
    yield { path, content: content() };
  }
}

/** Stored data of unknown size ends at the descriptor that gives its length. */
function descriptorAfter(bytes: Bytes, start: number, end: number): number {
  for (let at = bytes.find(DESCRIPTOR, start, end); at < end; at = bytes.find(DESCRIPTOR, at + 1, end)) {
    const size = bytes.read(at + 8, 4);
    if (size.length === 4 && size.readUInt32LE(0) === (at - start) % 2 ** 32) return at;
  }
  return end;
}
