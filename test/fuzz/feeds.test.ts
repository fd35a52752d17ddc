import fc from 'fast-check';
import { expect } from 'vitest';
import { CHUNK_BYTES } from '../../modules/urlhaus/src/limits.js';
import { linesOf } from '../../modules/urlhaus/src/lines.js';
import { loadFeeds } from '../../modules/urlhaus/src/load.js';
import { keysOf } from '../../modules/urlhaus/src/normalise.js';
import { damaged, soup } from './damage.js';
import { fuzz, outcome, scratch } from './fuzz.js';

const save = scratch();
const HEADER = ['id', 'dateadded', 'url', 'url_status', 'last_online', 'threat', 'tags', 'urlhaus_link', 'reporter'];
const WORDS = [',', ';', '""', '","', '#', '://', '[.]', '[', ']', '@', ':', '%', '*', '/', '0.0.0.0 ', '-13', 'xn--'];

const host = fc.constantFrom('a.example', 'B.example.', 'é.example', '192.0.2.1', '[2001:db8::1]', 'a.example:99999');
const url = fc
  .tuple(
    fc.constantFrom('http://', 'HTTPS://', 'ftp://u@'),
    host,
    soup(['a', '/', ',', ';', '"', '%41', '%', '?', 'é', '|'], 6),
  )
  .map(([scheme, name, path]) => `${scheme}${name}/${path}`);
const urls = fc.array(url, { minLength: 1, maxLength: 4 });

function dump(all: string[], separator: string): string {
  const rows = all.map((each, id) => [
    `${id}`,
    '2024-01-02 03:04:05',
    each,
    'online',
    '',
    'malware',
    'a,b',
    'link',
    'me',
  ]);
  const quoted = (field: string): string => `"${field.replaceAll('"', '""')}"`;
  return [`# ${HEADER.join(separator)}`, ...rows.map((row) => row.map(quoted).join(separator))].join('\n');
}

const feed = fc.tuple(urls, fc.constantFrom(',', ';', '\t', undefined)).map(([all, separator]) => ({
  all,
  text: `${separator ? dump(all, separator) : all.join(' # why\n')}\n`,
}));
const lineEnd = fc.constantFrom('\n', '\r\n', '\r\r\n', '\r');
const encoding = fc.constantFrom<(text: string) => Buffer>(
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text) => Buffer.from(text, 'utf16le').swap16(),
);

fuzz(
  'every URL of a feed is found, however the feed was saved',
  fc.tuple(feed, lineEnd, encoding),
  ([{ all, text }, end, encode]) => {
    const [loaded] = loadFeeds([save('feed', encode(text.replaceAll('\n', end)))]);
    for (const value of all) {
      expect(loaded?.matches(keysOf({ type: 'url', value }))[0]).toMatchObject({ indicator_type: 'url' });
    }
    return true;
  },
);

const list = soup(['a.example\n', '0.0.0.0 b.example\n', 'hxxp://c[.]example/\n', '::1\n', `${'a'.repeat(64)}\n`], 4);
const broken = damaged(
  fc.oneof(
    feed.map(({ text }) => text),
    list,
  ),
  WORDS,
);
fuzz('a damaged feed is loaded, or refused in our own words with its line', fc.tuple(broken, url), ([bytes, value]) => {
  const file = save('feed', bytes);
  const { value: feeds, error } = outcome(() => loadFeeds([file]), Error);
  // The runtime's own messages start with a capital.
  if (error) expect(error.message.replace(file, '')).toMatch(/^(?::\d+: [a-z][ -~]{1,200}|: it holds no indicator.*)$/);
  for (const each of feeds ?? []) expect(each.matches(keysOf({ type: 'url', value })).length).toBeLessThan(3);
  return !error;
});

const edge = fc.tuple(soup(['a', 'é', '🛶', '\n', '\r', '\r\n'], 8), fc.nat(12));
fuzz('the lines of a feed do not depend on where a read ends', edge, ([text, back]) => {
  const lines = (padding: number) => [...linesOf(save('feed', `${'#'.repeat(padding)}\n${text}.`))].slice(1);
  expect(lines(CHUNK_BYTES - back)).toEqual(lines(1));
  return true;
});
