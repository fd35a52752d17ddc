import { posix } from 'node:path';
import type { Report } from 'outrigger/xila';

export const INTO_ARCHIVE = '!/';
const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;

export function isUrl(path: string): boolean {
  return SCHEME.test(path);
}

function outerFile(path: string): string {
  return path.split(INTO_ARCHIVE, 1)[0] ?? path;
}

/** The folder that the report's paths start from, or "" if it cannot be named from inside the working directory. */
export function baseFolder(report: Report): string {
  const target = posix.normalize(report.target);
  if (posix.isAbsolute(target) || target.split('/')[0] === '..') return '';
  return isOneFile(report) ? posix.dirname(target) : target;
}

/** A reporter cannot look at the disk. When one file is scanned, every path starts with that file's name. */
function isOneFile({ target, components, findings, baselined = [], signals, problems }: Report): boolean {
  const name = target.slice(target.lastIndexOf('/') + 1);
  const paths = [...[...findings, ...baselined].flatMap(({ locations = [] }) => locations), ...signals, ...problems]
    .map(({ path }) => path ?? '')
    .filter((path) => path && !isUrl(path));
  if (paths.length === 0 || paths.some((path) => outerFile(path) !== name)) return false;
  // A folder "app" may hold a program "app". One file is many components only if it is an archive.
  return components <= 1 || name.includes('.') || paths.some((path) => path !== name);
}

/** GitHub refuses a URI whose scheme is not the checkout's, so a URL becomes a relative "host/path". */
export function uriOf(path: string, base: string): string {
  const relative = isUrl(path) ? path.replace(SCHEME, '') : `${base}/${outerFile(path)}`;
  const segments = relative.split('/').filter((segment) => segment !== '' && segment !== '.');
  return segments.map((segment) => (segment === '..' ? '__' : percentEncoded(segment))).join('/') || '.';
}

/** The trip through UTF-8 replaces half surrogates, on which encodeURIComponent throws. */
export function percentEncoded(segment: string): string {
  return encodeURIComponent(Buffer.from(segment).toString()).replace(
    /[!'()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}
