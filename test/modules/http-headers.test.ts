import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type OutgoingHttpHeaders, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Report } from 'outrigger';
import { expect, onTestFinished, test } from 'vitest';
import { checkCookies } from '../../modules/http-headers/src/cookies.js';
import { checkPage } from '../../modules/http-headers/src/page.js';
import { probe } from '../../modules/http-headers/src/probe.js';
import { mayFollow } from '../../modules/http-headers/src/redirect.js';
import { checkTransport } from '../../modules/http-headers/src/transport.js';
import { outrigger, scanAsJson } from '../support/cli.js';
import { needs } from '../support/needs.js';
import { folder } from '../support/scan.js';

const HTML = { 'content-type': 'text/html; charset=utf-8' };
const SAFE = {
  ...HTML,
  'content-security-policy': "default-src 'self'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'strict-transport-security': 'max-age=31536000',
};

async function listen(handler: RequestListener, pem?: Buffer) {
  const server = pem ? createTlsServer({ key: pem, cert: pem }, handler) : createServer(handler);
  const seen = { connections: 0 };
  server.on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = (): Promise<unknown> => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(async () => void (await close()));
  const { port } = server.address() as AddressInfo;
  return { url: `${pem ? 'https' : 'http'}://127.0.0.1:${port}`, port, seen, close };
}

/** Redirects where there is a location. No body ever ends, so a prober that read one would time out. */
function site(pages: Record<string, OutgoingHttpHeaders>): RequestListener {
  return ({ url = '' }, response) => {
    const headers = pages[url.replace(/\?.*/, '')];
    response.writeHead(headers ? (headers.location ? 302 : 200) : 404, headers).write('body');
  };
}

function probed(targets: string[], text = 'hello', only = 'http-headers') {
  const flags = targets.flatMap((target) => ['--target', target]);
  return scanAsJson([folder({ 'app.js': text }), '--only', only, '--allow-network', ...flags]);
}

function rulesAt({ findings }: Report, url: string): string[] {
  return findings.filter(({ locations }) => locations?.[0]?.path === url).map(({ id }) => id);
}

test('reports what applies to each response, with a fix and without secrets', async () => {
  const cookies = ['sid=cookie-value', 'bare-value', 'ok=1; HttpOnly; SameSite=Lax', 'old=x; Max-Age=0'];
  const { url } = await listen(
    site({
      '/bare': { ...HTML, server: 'nginx/1.2.3' },
      '/safe': SAFE,
      '/json': { 'content-type': 'application/json', 'access-control-allow-origin': '*' },
      '/login': { location: '/safe?next-query', 'set-cookie': cookies },
    }),
  );
  const cors = await listen(({ headers: { origin = '' } }, response) => {
    const allow = { 'access-control-allow-origin': origin, 'access-control-allow-credentials': 'true' };
    response.writeHead(204, allow).end();
  });
  const login = `${url.replace('//', '//me:my-password@')}/login?my-query`;
  const targets = [`${url}/bare`, `${url}/safe`, `${url}/json`, `${url}/gone`, login, cors.url];
  const { report, status, stdout, stderr } = await probed(targets);
  expect(status).toBe(1);
  expect(rulesAt(report, `${url}/bare`)).toEqual([
    'csp-missing',
    'framing-allowed',
    'nosniff-missing',
    'plain-http',
    'referrer-policy-missing',
    'version-disclosed',
  ]);
  expect(rulesAt(report, `${url}/safe`)).toEqual(['plain-http']);
  expect(rulesAt(report, `${url}/json`)).toEqual(['cors-any-origin', 'nosniff-missing', 'plain-http']);
  expect(rulesAt(report, `${url}/gone`)).toContain('error-status');
  expect(rulesAt(report, cors.url)).toEqual(['cors-credentials', 'plain-http']);
  const readable = report.findings.filter(({ id }) => id === 'cookie-not-httponly');
  expect(readable.map(({ evidence }) => evidence)).toEqual(['(no name or no value)', 'sid']);
  expect(report.findings.filter(({ remediation }) => !remediation)).toEqual([]);
  expect(stdout + stderr).not.toMatch(/cookie-value|bare-value|my-password|my-query|next-query/);
});

test('contacts no other host or port, and no URL from the build', async () => {
  const other = await listen(site({}));
  const inBuild = await listen(site({}));
  const { url } = await listen(
    site({
      '/port': { location: `${other.url}/path-token?query-token` },
      '/host': { location: `http://localhost:${other.port}/` },
      '/tls': { location: `https://127.0.0.1:${other.port}/` },
      '/broken': { location: 'http://[' },
    }),
  );
  const targets = ['/port', '/host', '/tls', '/broken'].map((path) => url + path);
  const { report, stdout } = await probed(targets, `fetch("${inBuild.url}/api")`, 'http-headers,endpoints');
  expect([other.seen.connections, inBuild.seen.connections]).toEqual([0, 0]);
  expect(report.signals.map(({ value }) => value)).toContain(`${inBuild.url}/api`);
  for (const target of targets) expect(rulesAt(report, target)).toContain('redirect-not-followed');
  expect(report.runs.map(({ message }) => message).join()).toContain(`stopped at a redirect to ${other.url},`);
  expect(stdout).not.toMatch(/path-token|query-token/);
});

test('a target that cannot be probed is an error that names the cause', async () => {
  const loop = await listen(site({ '/': { location: '/' } }));
  const rude = await listen(({ socket }) => socket.destroy());
  const garbled = await listen(({ socket }) => socket.end('nonsense\r\n\r\n'));
  const closed = await listen(site({}));
  await closed.close();
  const causes = {
    [loop.url]: 'stopped after 5 redirects',
    [rude.url]: 'closed before an answer',
    [garbled.url]: 'not valid HTTP',
    [closed.url]: 'refused',
    [rude.url.replace('http', 'https')]: 'TLS handshake failed',
    [rude.url.replace('http', 'ftp')]: 'the scheme "ftp:" is not supported',
  };
  const { report, status } = await probed(Object.keys(causes));
  expect(status).toBe(3);
  for (const [url, cause] of Object.entries(causes)) {
    const run = report.runs.find(({ target }) => target === url);
    expect(run).toMatchObject({ status: 'error', message: expect.stringContaining(cause) });
  }
  expect(loop.seen.connections).toBe(6);
});

test('an untrusted certificate is an error', async () => {
  const flags = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout -';
  const { url } = await listen(site({}), execFileSync(needs('openssl'), flags.split(' '), { stdio: 'pipe' }));
  const { report } = await probed([url]);
  expect(report.runs).toMatchObject([
    { status: 'error', message: expect.stringMatching(/TLS certificate.*self.signed/) },
  ]);
});

test('a server that never answers is a timeout', async () => {
  const { url } = await listen(() => {});
  expect(await probe(new URL(url), 50)).toMatchObject({
    status: 'error',
    message: expect.stringContaining('timed out'),
  });
});

test('a finding keeps its identity when values change', async () => {
  let n = 0;
  const { url } = await listen((_, response) =>
    response.writeHead(200, { server: `a/1.${n++}`, 'set-cookie': `s=${n}` }).end(),
  );
  const identities = async (): Promise<unknown[]> =>
    (await probe(new URL(url), 10_000)).findings.map(({ identity }) => identity);
  const first = await identities();
  expect(first).toEqual(expect.arrayContaining(['s', 'Server']));
  expect(await identities()).toEqual(first);
});

test('a target without --allow-network is bad usage', async () => {
  const { url, seen } = await listen(site({}));
  const { status, stderr } = await outrigger(['scan', folder({ 'a.txt': 'a' }), '--target', url]);
  expect([status, seen.connections]).toEqual([2, 0]);
  expect(stderr).toContain('--allow-network');
});

test.each([
  ['http://a.test/', 'https://a.test/', true],
  ['http://a.test:81/', 'https://a.test:81/', true],
  ['http://a.test:81/', 'https://a.test/', false],
  ['http://a.test/', 'https://www.a.test/', false],
  ['http://a.test:81/', 'http://b.test:81/', false],
  ['https://a.test/', 'http://a.test/', false],
])('a redirect from %s to %s is followed: %s', (from, to, followed) => {
  expect(mayFollow(new URL(from), new URL(to))).toBe(followed);
});

const CSP = 'content-security-policy';

test.each<[Record<string, string>, string[]]>([
  [{}, []],
  [{ 'strict-transport-security': 'max-age=0' }, ['hsts-missing']],
  [{ 'strict-transport-security': 'Max-Age="60"; preload' }, ['hsts-short']],
  [{ 'set-cookie': 'secure=httponly; HttpOnly; SameSite=None' }, ['cookie-not-secure', 'cookie-no-samesite']],
  [{ 'set-cookie': 'XSRF-TOKEN=1; Secure; SameSite=None' }, []],
  [{ 'set-cookie': 'a=1; Expires=Thu, 01 Jan 1970 00:00:00 GMT' }, []],
  [{ 'referrer-policy': 'no-referrer, unsafe-url, unknown' }, ['referrer-policy-unsafe']],
  [{ [CSP]: "frame-ancestors 'self'" }, ['csp-unsafe-scripts']],
  [{ [CSP]: "script-src 'unsafe-inline' 'unsafe-eval'" }, ['csp-unsafe-scripts', 'csp-unsafe-eval', 'framing-allowed']],
  [{ [CSP]: "script-src 'nonce-a' 'strict-dynamic' 'unsafe-inline' https:", 'x-frame-options': 'DENY' }, []],
  [{ [CSP]: 'default-src *; frame-ancestors *', 'x-frame-options': 'DENY' }, ['csp-unsafe-scripts', 'framing-allowed']],
  [{ [CSP]: "default-src *, script-src 'self'; frame-ancestors 'self'" }, []],
])('over HTTPS, %j gives %j', (changes, rules) => {
  const headers = Object.fromEntries(Object.entries({ ...SAFE, ...changes }).map(([name, value]) => [name, [value]]));
  const reply = { url: new URL('https://a.test/'), status: 200, headers };
  expect([checkTransport, checkCookies, checkPage].flatMap((check) => check(reply)).map(({ id }) => id)).toEqual(rules);
});

test.each([
  ['http://a.test/', ['plain-http medium']],
  ['http://localhost/', ['plain-http info']],
  ['https://a.test/', ['hsts-missing medium']],
  ['https://[::1]/', []],
])('with no headers, %s gives %j', (url, expected) => {
  const findings = checkTransport({ url: new URL(url), status: 200, headers: {} });
  expect(findings.map(({ id, severity }) => `${id} ${severity}`)).toEqual(expected);
});
