import type { XilaContract } from '../protocols/xila/protocol.js';
import type { Notice } from '../rpc/contract.js';
import type { Allowance } from './allowance.js';
import { type Content, ContentWriter } from './content.js';
import type { Spool } from './spool.js';

/** An extractor's notifications that do not add up to whole entries. */
export class BrokenEntries extends Error {}

/** Joins an extractor's notifications into whole entries. */
export async function* joinEntries(
  notices: AsyncIterable<Notice<XilaContract['toHost']>>,
  allowance: Allowance,
  spool: Spool,
): AsyncGenerator<{ path: string; content: Content }> {
  let open: { path: string; writer: ContentWriter } | undefined;
  try {
    for await (const { params } of notices) {
      const { path, content, more } = params;
      if (open && open.path !== path)
        throw new BrokenEntries(`it began "${path}" before it had finished "${open.path}"`);
      if (!open) allowance.takeEntry();
      allowance.takeBytes(content.length);
      open ??= { path, writer: new ContentWriter(spool) };
      await open.writer.write(content);
      if (more) continue;
      const whole = await open.writer.finish();
      open = undefined;
      yield { path, content: whole };
    }
    if (open) throw new BrokenEntries(`it answered before it had finished "${open.path}"`);
  } finally {
    await open?.writer.abandon();
  }
}
