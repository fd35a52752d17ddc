// Inputs for the bundled engines, which last for one test.
import { join } from 'node:path';
import { folder } from './scan.js';

const hex = (text: string): string => Buffer.from(text).toString('hex');

/** Writes a YARA rule that matches `text`, and returns its file. A match has the id `name` and is `medium`. */
export function ruleFile(text: string, name = 'made_up'): string {
  const rule = `rule ${name} { strings: $text = { ${hex(text)} } condition: $text }\n`;
  return join(folder({ 'made-up.yar': rule }), 'made-up.yar');
}

/** Writes a ClamAV signature that matches `text`, and returns its file. A match has the id `NAME.UNOFFICIAL`. */
export function signatureFile(text: string, name = 'Made.Up'): string {
  return join(folder({ 'made-up.ndb': `${name}:0:*:${hex(text)}\n` }), 'made-up.ndb');
}
