import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { LaunchError } from './executable.js';

export const DIGEST = /^sha256:[0-9a-f]{64}$/i;

export async function digestOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const piece of createReadStream(file)) hash.update(piece);
  return `sha256:${hash.digest('hex')}`;
}

export async function requireDigest(file: string, pinned: string): Promise<void> {
  const actual = await digestOf(file);
  if (actual === pinned.toLowerCase()) return;
  throw new LaunchError(
    'setup',
    `${file} was not started: it is pinned to ${pinned}, and its digest is ${actual}`,
    'If the change is expected, pin the new digest.',
  );
}
