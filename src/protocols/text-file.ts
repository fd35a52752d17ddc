import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { messageOf, OutriggerError, unicodeEscape } from '../rpc/error.js';

/** An error in a file that the user wrote, in the form that editors and terminals link to. */
export function fileError(file: string, line: number | undefined, message: string, hint?: string): OutriggerError {
  // A message may quote the file, and so hold any character.
  const shown = message.replace(/\p{Cc}/gu, unicodeEscape);
  return new OutriggerError('setup', `${file}${line ? `:${line}` : ''}: ${shown}`, { hint });
}

/** UTF-16 is known by its byte order mark or, without one, by the zero bytes of an ASCII start. */
export function utf16Of(bytes: Buffer): 'utf-16le' | 'utf-16be' | undefined {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return undefined;
}

/** Reads a file as editors save it: UTF-8 or UTF-16, with or without a byte order mark, with any line ending. */
export function readTextFile(file: string, maxBytes: number): string {
  let bytes: Buffer;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > maxBytes) throw new Error(`it is ${stats.size} bytes, and the limit is ${maxBytes}`);
    bytes = readFileSync(file);
  } catch (error) {
    throw fileError(file, undefined, `cannot be read: ${systemCause(error)}`);
  }
  const encoding = utf16Of(bytes);
  const text = new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
  const flaw = text.search(encoding || isUtf8(bytes) ? /\0/ : /[\0\ufffd]/);
  if (flaw < 0) return text;
  // PowerShell's ">>" appends UTF-16 to any file.
  const cause = text[flaw] === '\0' ? 'has a NUL, as when encodings are mixed' : 'is not valid UTF-8';
  throw fileError(file, lineAt(text, flaw), `this line ${cause}`, 'Save the file as UTF-8.');
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** A system error's cause in words, without the call and path that Node appends. */
export function systemCause(error: unknown): string {
  const message = messageOf(error);
  return /^E[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message;
}
