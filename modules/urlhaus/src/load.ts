import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { Dump } from './dump.js';
import { type Entry, Feed } from './feed.js';
import { linesOf } from './lines.js';
import { readListLine } from './list.js';

/** A spreadsheet may quote a comment, and saves an empty row as its separators. */
const WITHOUT_INDICATOR = /^(?:"?#|[;!]|\/\/(?:\s|$)|[\s,;"]*$)/;
const LISTED: Entry = { confidence: 'high' };

/** One feed for each source, so that dumps which overlap give one match. */
export function loadFeeds(files: readonly string[]): Feed[] {
  const feeds = new Map<string, Feed>();
  const feedOf = (source: string): Feed => {
    const feed = feeds.get(source) ?? new Feed(source);
    feeds.set(source, feed);
    return feed;
  };
  for (const file of files) load(file, feedOf);
  return [...feeds.values()];
}

function load(file: string, feedOf: (source: string) => Feed): void {
  if (statSync(file).isDirectory()) throw new Error(`${file}: it is a folder. Pass each feed in it with --feed`);
  const name = basename(file);
  let dump: Dump | undefined;
  let isEmpty = true;

  const read = (line: string): void => {
    const hasIndicator = !WITHOUT_INDICATOR.test(line.trim());
    const header = (!hasIndicator || isEmpty) && !line.includes('://') && Dump.under(line);
    if (header) dump = header;
    if (header || !hasIndicator) return;
    if (line.includes('\0')) throw new Error('it is not text, or it mixes UTF-16 with another encoding');
    if (isEmpty) dump ??= Dump.startingWith(line);
    if (dump) {
      feedOf('urlhaus').add(...dump.read(line));
      isEmpty = false;
      return;
    }
    for (const keys of readListLine(line.trim())) {
      feedOf(name).add(keys, LISTED);
      isEmpty = false;
    }
  };

  let number = 1;
  try {
    for (const line of linesOf(file)) {
      read(line);
      number++;
    }
  } catch (error) {
    throw new Error(`${file}:${number}: ${(error as Error).message}`);
  }
  if (isEmpty) throw new Error(`${file}: it holds no indicator, so nothing could ever match`);
}
