import { TRIGGER_START } from './scanners.js';
import type { Window } from './windows.js';

const NEWLINE = 0x0a;
/** Neither a letter nor a space, so it ends a token and continues a password. */
const FOREIGN = 0x7f;

/** In JSON and source maps, the `n` of `\n` would make the token after it look like the end of a word. */
const ESCAPE = /\\{1,4}[nrt"]/g;
/** The length or type byte before a string in a binary can be a letter too. */
const STRING_HEADER = new RegExp(`^[A-Za-z0-9]{1,2}?(?=${TRIGGER_START})`, 'gm');
/** The AWS rule wants a word boundary after a key, which one that ends in `/` or `+` lacks. */
const AWS_KEY_END = /((?:KEY|[Kk]ey)["']?\s*(?::|=>?)\s*["']?[A-Za-z0-9/+]{39}[/+])(?:[^\w/+=]|$)/g;

const blank = (text: string): string => ' '.repeat(text.length);

/** A window's text as ASCII that the rules can read, with every character at the index it had. */
export function legible({ text, binary }: Window): string {
  const bytes = Buffer.allocUnsafe(text.length);
  const foreign = binary ? NEWLINE : FOREIGN;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    bytes[index] = code < 0x20 ? NEWLINE : code > 0x7e ? foreign : code;
  }
  const ascii = bytes.toString('latin1').replace(ESCAPE, blank).replace(AWS_KEY_END, '$1_');
  return binary ? ascii.replace(STRING_HEADER, blank) : ascii;
}
