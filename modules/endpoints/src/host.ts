import { isIPv4 } from 'node:net';
import { domainToASCII } from 'node:url';
import type { Window } from './windows.js';

const ASCII_HOST = /\[[\da-fA-F:.]{2,45}\]|[\w.-]{1,254}/y;
const ANY_HOST = /\[[\da-fA-F:.]{2,45}\]|[\p{L}\p{N}\p{M}_.-]{1,254}/uy;
/** A name that has run into the next string of a binary, or into prose in a script without spaces. */
const RUN_ON_BINARY = /^.+\.[a-z]{2,}(?=[\dA-Z_][^.]*$)/;
const RUN_ON_TEXT = /^.+\.[a-z]{2,}(?=[^ -~][^.]*$)/;
/** After a dot or a hyphen, these show that the name is finished at run time. */
const UNFINISHED = /^[.-](?:[$%{*[]|#\{|<(?!\/|br)|["'`] ?\+)/;
const NAME = /^(?:(?:[\w-]{1,63}\.)+(?:[a-z]{2,24}|xn--[a-z\d-]+)|[a-z][\w-]{0,62})$/;
/** An address as one number, which hides it from a reader. */
const NUMBER = /^(?:\d{8,10}|0x[\da-f]{8})$/i;

/** The host of a URL, if a whole and well-formed one starts at this index. */
export function hostAt({ text, kind }: Window, start: number): { host?: string; end: number } {
  const [pattern, runOn] = kind === 'binary' ? [ASCII_HOST, RUN_ON_BINARY] : [ANY_HOST, RUN_ON_TEXT];
  pattern.lastIndex = start;
  const run = pattern.exec(text)?.[0] ?? '';
  const last = start + run.length - 1;
  if (!run || UNFINISHED.test(text.slice(last, last + 5))) return { end: start + run.length };
  // A final dot belongs to the name before a path or a port, and otherwise to the sentence.
  const written = /[/:]/.test(text.charAt(last + 1)) ? run : (runOn.exec(run)?.[0] ?? run.replace(/[._-]{1,3}$/, ''));
  const end = start + written.length;
  const host = domainToASCII(written).replace(/\.$/, '');
  if (host.startsWith('[')) return { host: host.slice(1, -1), end };
  const isWellFormed = isIPv4(host) ? written.split('.').length >= 4 || NUMBER.test(written) : NAME.test(host);
  return isWellFormed ? { host, end } : { end };
}
