import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'smol-toml';
import { MANIFEST_NAME } from '../protocols/arbitraitor/identity.js';
import { DIGEST_KEY, readManifest } from '../protocols/arbitraitor/manifest.js';
import { fileError, systemCause, utf16Of } from '../protocols/text-file.js';
import { usage } from '../rpc/options.js';
import { digestOf } from '../sandbox/digest.js';
import { isFile } from '../sandbox/paths.js';
import { replaceFile } from './replace-file.js';

export interface Pinned {
  readonly file: string;
  readonly program: string;
  readonly digest: string;
  readonly changed: boolean;
}

const TEXT = String.raw`(?:"(?:[^"\\\r\n]|\\.)*"|'[^'\r\n]*')`;
const DIGEST_VALUE = new RegExp(String.raw`(["']?expected_digest["']?[ \t]*=[ \t]*)${TEXT}`, 'g');
const PATH_LINE = new RegExp(String.raw`^([ \t]*(?:[\w.]+\.)?)path[ \t]*=[ \t]*${TEXT}[^\r\n]*`, 'gm');
const PATH_INLINE = new RegExp(String.raw`\bpath[ \t]*=[ \t]*${TEXT}`, 'g');
/** Each try copies and parses the whole file. */
const TRIES_PER_EDIT = 20;

/** Writes the digest of an Arbitraitor plugin's executable into its manifest. Every other byte stays. */
export async function pin(place: string): Promise<Pinned> {
  const file = basename(place) === MANIFEST_NAME ? place : join(place, MANIFEST_NAME);
  if (!existsSync(file)) throw usage(`there is no ${file}`, 'Only Arbitraitor plugins are pinned.');
  const { manifest, lineOf } = readManifest(file);
  const program = resolve(dirname(file), manifest.runtime.path);
  if (!isFile(program))
    throw fileError(
      file,
      lineOf(['plugin', 'runtime', 'path']),
      `there is no file ${program}`,
      'Has the plugin been built?',
    );
  const digest = await digestOf(program).catch((error) => {
    throw fileError(program, undefined, `cannot be read: ${systemCause(error)}`);
  });
  const changed = manifest.runtime.expected_digest !== digest;
  if (!changed) return { file, program, digest, changed };

  const bytes = readFileSync(file);
  const encoding = utf16Of(bytes);
  const edited = withDigest(new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes), digest);
  if (edited === undefined)
    throw fileError(
      file,
      lineOf(DIGEST_KEY),
      'this cannot be edited safely',
      `Set expected_digest = "${digest}" by hand.`,
    );
  const content = Buffer.from(edited, encoding ? 'utf16le' : 'utf8');
  try {
    replaceFile(file, encoding === 'utf-16be' ? content.swap16() : content);
  } catch (error) {
    throw fileError(file, undefined, `cannot be written: ${systemCause(error)}`);
  }
  return { file, program, digest, changed };
}

/** Tries each place that looks right, since a comment may look right too, until only the digest parses differently. */
function withDigest(text: string, digest: string): string | undefined {
  const read = (toml: string) =>
    parse(toml.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n')) as { plugin: { runtime: Record<string, unknown> } };
  const wanted = read(text);
  wanted.plugin.runtime.expected_digest = digest;
  const lineBreak = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const edits: [RegExp, (whole: string, start: string) => string][] = [
    [DIGEST_VALUE, (_, start) => `${start}"${digest}"`],
    [PATH_LINE, (whole, start) => `${whole}${lineBreak}${start}expected_digest = "${digest}"`],
    [PATH_INLINE, (whole) => `${whole}, expected_digest = "${digest}"`],
  ];
  const candidates = edits.flatMap(([pattern, edit]) =>
    [...text.matchAll(pattern)]
      .slice(0, TRIES_PER_EDIT)
      .map(
        ({ 0: whole, 1: start = '', index }) =>
          text.slice(0, index) + edit(whole, start) + text.slice(index + whole.length),
      ),
  );
  return candidates.find((candidate) => {
    try {
      return isDeepStrictEqual(read(candidate), wanted);
    } catch {
      return false;
    }
  });
}
