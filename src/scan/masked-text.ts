import { open } from 'node:fs/promises';
import type { Finding } from '../protocols/xila/forms.js';
import type { Component } from './component.js';
import { MASKED_BYTES, MASKED_PER_COMPONENT } from './limits.js';

/** The text behind findings whose evidence does not show it. Their plugin took it for a secret. */
export async function maskedTexts({ info, stored }: Component, findings: readonly Finding[]): Promise<string[]> {
  const texts: string[] = [];
  for (const { evidence, locations } of findings.slice(0, MASKED_PER_COMPONENT)) {
    const { offset, length, path = info.path } = locations?.[0] ?? {};
    if (evidence === undefined || offset === undefined || !length || length > MASKED_BYTES || path !== info.path)
      continue;
    const bytes = stored.bytes
      ? stored.bytes.subarray(offset, offset + length)
      : await readRange(stored.file, offset, length);
    // Without its zero bytes, ASCII in UTF-16 reads as itself.
    const text = bytes.toString().replaceAll('\0', '');
    if (text && !evidence.includes(text)) texts.push(text);
  }
  return texts;
}

async function readRange(file: string, position: number, length: number): Promise<Buffer> {
  const handle = await open(file);
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), { position }).finally(() => handle.close());
  return buffer.subarray(0, bytesRead);
}
