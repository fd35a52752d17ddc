import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { lookup, type Report, scan } from 'outrigger';
import { describe, expect, test } from 'vitest';
import { CHUNK_BYTES, LINE_LENGTH, TAGS_PER_MATCH } from '../../modules/urlhaus/src/limits.js';
import { type Entries, zip } from '../support/archives.js';
import { outrigger } from '../support/cli.js';
import { checkLeaks } from '../support/leaks.js';
import { folder, rawModule } from '../support/scan.js';

checkLeaks();

const COLUMNS = 'id,dateadded,url,url_status,last_online,threat,tags,urlhaus_link,reporter';
const BANNER = `########\n# abuse.ch URLhaus Database Dump (CSV) #\n########\n#\n`;
const URL = 'http://bad.example.com/a,b.exe';
const DIGEST = 'ab'.repeat(32);

function row(url: string, { status = 'offline', online = '', tags = 'None' } = {}): string {
  return `"1","2024-01-02 03:04:05","${url}","${status}","${online}","malware_download","${tags}","https://feed.example/1/","someone"`;
}

const dump = (...rows: string[]): string => `${BANNER}# ${COLUMNS}\n${rows.join('\n')}\n`;

function written(files: Entries): string[] {
  const root = folder(files);
  return Object.keys(files).map((name) => join(root, name));
}

/** The matches of each question, "TYPE VALUE", as "SEVERITY TITLE". One scan asks them all. */
async function answers(files: Entries, questions: string[]): Promise<Record<string, string[]>> {
  const signals = questions.map((question, index) => {
    const [type, value] = question.split(/ (.*)/);
    return { type, value, path: String(index) };
  });
  const modules = [folder(rawModule('asker', 'analyzer', { analyze: { result: { findings: [], signals } } }))];
  const report = await scan(folder({ a: 'a' }), { modules, only: ['asker', 'urlhaus'], feeds: written(files) });
  expect(report.problems).toEqual([]);
  return Object.fromEntries(questions.map((question, index) => [question, findingsAt(report, String(index))]));
}

function findingsAt({ findings }: Report, path: string): string[] {
  const there = findings.filter(({ locations }) => locations?.[0]?.path === path);
  return there.map(({ severity, title }) => `${severity} ${title.replace(' is listed by ', ' in ')}`).sort();
}

async function expectAnswers(files: Entries, expected: Record<string, string[]>): Promise<void> {
  expect(await answers(files, Object.keys(expected))).toEqual(expected);
}

describe('a dump', () => {
  test('gives the latest row of a URL, and its host with low confidence, however many rows they have', async () => {
    const tags = Array.from({ length: 100 }, (_, index) => `t${index}`);
    const latest = row(URL, { status: 'online', online: '2024-05-06 07:08:09', tags: tags.join(',') });
    const others = Array.from({ length: 2000 }, (_, index) => row(`${URL}/${index}`));
    const feeds = written({ 'full.csv': dump(row(URL), latest, ...others), 'recent.csv': dump(row(URL)) });
    const facts = {
      plugin: 'urlhaus',
      source: 'urlhaus',
      last_seen: '2024-05-06T07:08:09Z',
      tags: ['malware_download', ...tags].slice(0, TAGS_PER_MATCH),
    };
    expect((await lookup('url', URL, { feeds })).matches).toEqual([
      { indicator_type: 'url', indicator_value: URL, confidence: 'confirmed', ...facts },
      { indicator_type: 'domain', indicator_value: 'bad.example.com', confidence: 'low', ...facts },
    ]);
  });

  test('without last_online is dated by dateadded, and a match is exit code 1', async () => {
    const older = dump(row(URL)).replace('last_online,', '').replace('"",', '');
    const { status, stdout } = await outrigger(['lookup', 'url', URL, '--feed', ...written({ 'csv.txt': older })]);
    expect(stdout).toContain('confidence high; last seen 2024-01-02T03:04:05Z; tags malware_download\n');
    expect(status).toBe(1);
  });

  test('is read however it was saved', async () => {
    const wide = (text: string): Buffer => Buffer.from(text, 'utf16le');
    const forms: Record<string, (text: string) => string | Buffer> = {
      'bom-crlf': (text) => `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`,
      cr: (text) => text.replaceAll('\n', '\r'),
      'utf-16le': (text) => wide(`\ufeff${text}`),
      'utf-16be': (text) => wide(`\ufeff${text}`).swap16(),
      'utf-16-unmarked': wide,
      headerless: (text) => text.replace(/^#.*\n/gm, ''),
      'headerless-older': (text) => text.replace(/^#.*\n/gm, '').replace('"",', ''),
      spreadsheet: (text) => `${text.replace('# id', 'id').replaceAll('"', '').replaceAll(',', ';')};;;\n`,
      joined: (text) => dump(row(URL)) + text.replace('last_online,', '').replace('"",', ''),
      'split-character': (text) => `${'#'.repeat(CHUNK_BYTES - text.indexOf('é') - 2)}\n${text}`,
    };
    const names = Object.keys(forms);
    await expectAnswers(
      Object.fromEntries(
        Object.entries(forms).map(([name, save]) => [name, save(dump(row(`http://${name}.example/é`)))]),
      ),
      Object.fromEntries(
        names.map((name) => [
          `url http://${name}.example/é`,
          [`high http://${name}.example/%C3%A9 in urlhaus`, `low ${name}.example in urlhaus`],
        ]),
      ),
    );
  });

  test('matches every spelling of a URL, and no other URL', async () => {
    const listed = ['http://bad.example.com/a~b/c%2fd?q=1', 'HTTPS://Bücher.example.:443', 'http://192.0.2.7:8080/i'];
    const odd = ['http://odd.example:99999/x', 'http://[2001:DB8:0::1]/say""hi', 'http://raw.example/a"b[.]c'];
    const host = 'low bad.example.com in urlhaus';
    const same = ['high http://bad.example.com/a~b/c%2Fd in urlhaus', host];
    await expectAnswers(
      { 'csv.txt': dump(...[...listed, ...odd].map((url) => row(url))) },
      {
        'url HTTP://BAD.Example.COM.:80/a%7Eb/c%2Fd?q=%31#top': same,
        'url http://someone@bad.example.com/x/../a~b/c%2fd?q=1': same,
        'url http://bad.example.com/A~b/c%2fd?q=1': [host],
        'url http://bad.example.com/a~b/c/d?q=1': [host],
        'url http://bad.example.com/a~b/c%2fd?q=2': [host],
        'url http://bad.example.com:81/a~b/c%2fd?q=1': [host],
        'url https://bad.example.com/a~b/c%2fd?q=1': [host],
        'url tcp://BAD.example.com:4444': [host],
        'domain bad.example.com.': [host],
        'domain example.com': [],
        'domain www.bad.example.com': [],
        'url https://xn--bcher-kva.example/': [
          'high https://xn--bcher-kva.example/ in urlhaus',
          'low xn--bcher-kva.example in urlhaus',
        ],
        'url http://3221225991:8080/i': ['high http://192.0.2.7:8080/i in urlhaus', 'low 192.0.2.7 in urlhaus'],
        'ip ::ffff:192.0.2.7': ['low 192.0.2.7 in urlhaus'],
        'url http://[2001:db8::1]/say%22hi': [
          'high http://[2001:db8::1]/say"hi in urlhaus',
          'low 2001:db8::1 in urlhaus',
        ],
        'url http://raw.example/a%22b[.]c': [
          'high http://raw.example/a"b[.]c in urlhaus',
          'low raw.example in urlhaus',
        ],
        'url http://ODD.example:99999/x': ['high http://odd.example:99999/x in urlhaus', 'low odd.example in urlhaus'],
      },
    );
  });
});

test('a plain list matches what it names, under the name of its file', async () => {
  const list = [
    '# url, domain, ip',
    '; a comment',
    'hxxps[://]a[.]example/x  # seen in May',
    '  B[.]Example.  ',
    '198.51.100[.]4:443',
    '2001:db8:0:0::2',
    DIGEST.toUpperCase(),
    'c.example/x',
    '127.0.0.1 localhost localhost.localdomain',
    '::1 ip6-localhost',
    '0.0.0.0\td.example e.example # trackers',
  ];
  await expectAnswers(
    { 'lists/own.txt': list.join('\r\n') },
    {
      'url https://a.example/x': ['high https://a.example/x in own.txt', 'low a.example in own.txt'],
      'domain b.example': ['high b.example in own.txt'],
      'url https://b.example/anything': ['high b.example in own.txt'],
      'ip 198.51.100.4': ['high 198.51.100.4 in own.txt'],
      'ip 2001:db8::2': ['high 2001:db8::2 in own.txt'],
      [`sha256 sha256:${DIGEST}`]: [`high ${DIGEST} in own.txt`],
      'url https://c.example/x': ['high https://c.example/x in own.txt', 'low c.example in own.txt'],
      'domain e.example': ['high e.example in own.txt'],
      'url http://localhost/': [],
      'ip 127.0.0.1': [],
    },
  );
});

test.each<[string, () => string | Buffer | Promise<Buffer>, string]>([
  ['a zipped dump', () => zip({ 'csv.txt': dump(row(URL)) }), ':1: it is a zip archive'],
  ['a gzipped dump', () => gzipSync(dump(row(URL))), ':1: it is compressed'],
  ['a dump without rows', () => dump(), ': it holds no indicator'],
  ['a dump that is cut short', () => dump(row(URL), row(URL).slice(0, 40)), ':7: a quote is not closed'],
  ['a short row', () => dump('"1","2"').replaceAll('\n', '\r\n'), ':6: the dump has 9 columns, and this row has 2'],
  ['a row without a URL', () => dump(row('offline')), ':6: the column "url" does not hold a URL'],
  ['an ambiguous date', () => dump(row(URL, { online: '01/02/2024' })), ':6: the column "last_online" is not a time'],
  ['an error page', () => '<html>\n', ':1: it is not a URL, a domain'],
  ['a range', () => 'a.example\n192.0.2.0/24', ':2: it is a range of addresses'],
  ['a wildcard', () => '*.example.com', ':1: it has a wildcard'],
  ['an MD5', () => DIGEST.slice(32), ':1: it is an MD5'],
  ['two indicators on a line', () => `${URL} ${URL}`, ':1: a list has one indicator a line'],
  ['UTF-16 after UTF-8', () => `a.example\n${Buffer.from('b.example', 'utf16le')}`, ':2: it is not text, or it mixes'],
  ['a list in Latin-1', () => Buffer.from('a.example\ncaf\xe9.example', 'latin1'), ':2: it is not valid UTF-8'],
  ['an endless line', () => 'a'.repeat(LINE_LENGTH + 1), ':1: the line has over a million characters'],
])('%s is an error that says where and why', async (_, content, cause) => {
  const feeds = written({ feed: await content() });
  const { complete, problems } = await lookup('url', URL, { feeds });
  expect(problems).toMatchObject([{ plugin: 'urlhaus', message: expect.stringContaining(feeds[0] + cause) }]);
  expect(complete).toBe(false);
});

test('a scan finds a listed URL inside an archive, and reports its host once', async () => {
  const build = folder({
    'app.zip': await zip({ 'a.js': `get("${URL}?v=1"); get("${URL}?v=2")` }),
    'b.js': 'a.example',
  });
  const report = await scan(build, { feeds: written({ 'csv.txt': dump(row(`${URL}?v=1`, { status: 'online' })) }) });
  expect(findingsAt(report, 'app.zip!/a.js')).toEqual([`critical ${URL} in urlhaus`, 'low bad.example.com in urlhaus']);
  expect(report).toMatchObject({ complete: true, findings: { length: 2 } });
});
