import { posix } from 'node:path';
import { unescape as decode } from 'node:querystring';

const CODE = /^ {0,3}(`{3,}|~{3,})[\s\S]*?^ {0,3}\1|`[^`\n]*`/gm;
const LINK = /\]\(\s*(?:<([^>\n]*)>|([^\s)]+))/g;
const NOT_RELATIVE = /^(?:[a-z][\w+.-]*:|\/|$)/i;

/**
 * The inline links of a document that lead to no file or folder of the project. They have no line, because the host
 * hands a document over without its generated regions.
 * @param {string} path
 * @param {string} text
 * @param {ReadonlySet<string>} existing
 * @returns {import('outrigger/insitu').Diagnostic[]}
 */
export function brokenLinks(path, text, existing) {
  return [...text.replace(CODE, '').matchAll(LINK)].flatMap(([, bracketed, bare]) => {
    const link = (bracketed ?? bare ?? '').replace(/[#?].*/, '');
    if (NOT_RELATIVE.test(link)) return [];
    const target = posix.join(posix.dirname(path), decode(link)).replace(/\/$/, '');
    // What lies outside the project cannot be checked from here.
    if (target === '.' || target.startsWith('..') || existing.has(target)) return [];
    return [{ severity: 'error', message: `the link to ${link} leads nowhere`, path, code: 'broken-link' }];
  });
}
