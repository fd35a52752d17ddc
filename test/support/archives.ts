// Builds archives in memory, so that the repository holds no binary fixtures. Any name is allowed, `../x` too.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { type Header, pack } from 'tar-stream';
import { type Options, ZipFile } from 'yazl';

export type Entries = Record<string, string | Buffer>;

export interface ZipMember extends Partial<Options> {
  readonly name: string | Buffer;
  readonly content: string | Buffer;
  /** Puts the CRC and sizes in a data descriptor. */
  readonly streamed?: boolean;
}

export type TarMember = Partial<Header> & { readonly name: string; readonly content?: string | Buffer };

const members = (entries: Entries) => Object.entries(entries).map(([name, content]) => ({ name, content }));

export function zip(entries: Entries): Promise<Buffer> {
  return zipOf(members(entries));
}

export function zipOf(list: readonly ZipMember[], { zip64 = false, comment = '' } = {}): Promise<Buffer> {
  const archive = new ZipFile();
  const added: object[] = Reflect.get(archive, 'entries');
  for (const { name, content, streamed, ...given } of list) {
    // yazl refuses unsafe names, so the name is put in as it queues the entry, before it writes any of it.
    added.push = (entry) => Array.prototype.push.call(added, Object.assign(entry, { utf8FileName: Buffer.from(name) }));
    const options = { mtime: new Date(2020, 0), forceZip64Format: zip64, ...given };
    if (streamed) archive.addReadStream(Readable.from(Buffer.from(content)), 'unnamed', options);
    else archive.addBuffer(Buffer.from(content), 'unnamed', options);
  }
  archive.end({ forceZip64Format: zip64, comment });
  return buffer(archive.outputStream);
}

export function tar(entries: Entries): Promise<Buffer> {
  return tarOf(members(entries));
}

export function tarOf(list: readonly TarMember[]): Promise<Buffer> {
  const archive = pack();
  for (const { content = '', ...header } of list) archive.entry({ mtime: new Date(0), ...header }, content);
  archive.finalize();
  return buffer(archive);
}

interface AsarFolder {
  files: Record<string, AsarFolder | { size: number; offset: string }>;
}

export async function asar(entries: Entries): Promise<Buffer> {
  const root: AsarFolder = { files: {} };
  const contents: Buffer[] = [];
  let offset = 0;
  for (const { name, content } of members(entries)) {
    const folders = name.split('/');
    const file = folders.pop() as string;
    let parent = root;
    for (const folder of folders) {
      parent.files[folder] ??= { files: {} };
      parent = parent.files[folder] as AsarFolder;
    }
    const bytes = Buffer.from(content);
    parent.files[file] = { size: bytes.length, offset: String(offset) };
    contents.push(bytes);
    offset += bytes.length;
  }
  return asarOf(JSON.stringify(root), Buffer.concat(contents));
}

/** An asar archive with any text as its index. */
export function asarOf(index: string, data: string | Buffer = ''): Buffer {
  const length = Buffer.byteLength(index);
  const padded = Math.ceil(length / 4) * 4;
  const header = Buffer.alloc(16 + padded);
  for (const [place, value] of [4, padded + 8, padded + 4, length].entries()) header.writeUInt32LE(value, place * 4);
  header.write(index, 16);
  return Buffer.concat([header, Buffer.from(data)]);
}
