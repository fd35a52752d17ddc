import { parse, TomlError } from 'smol-toml';
import { type KeyPath, MANIFEST_BYTES, type ParsedFile } from './checked-file.js';
import { fileError, readTextFile } from './text-file.js';

const KEY = String.raw`(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')`;
const DOTTED = String.raw`${KEY}(?:\s*\.\s*${KEY})*`;
const HEADER = new RegExp(String.raw`^\s*(\[\[?)\s*(${DOTTED})\s*\]`);
const ASSIGNMENT = new RegExp(String.raw`^\s*(${DOTTED})\s*=`);

export function readTomlFile(file: string): ParsedFile {
  const text = readTextFile(file, MANIFEST_BYTES);
  try {
    return { file, value: parse(text), lineOf: (path) => lineOf(text, path) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace(/^Invalid TOML document: /, '');
    const hint = /escape/.test(cause ?? '') ? "Put a path that has backslashes in 'single quotes'." : undefined;
    throw fileError(file, error.line, `not valid TOML: ${cause}`, hint);
  }
}

const keysOf = (dotted: string): string[] =>
  (dotted.match(new RegExp(KEY, 'g')) ?? []).map((key) => key.replace(/^["']|["']$/g, ''));

/** The parser keeps no positions. This finds the first line that names the most of `path`. */
function lineOf(text: string, path: KeyPath): number | undefined {
  const wanted = path.map(String);
  const repeats = new Map<string, number>();
  let table: string[] = [];
  let best: { line: number; shared: number } | undefined;
  for (const [index, line] of text.split('\n').entries()) {
    const [, brackets, name] = HEADER.exec(line) ?? [];
    if (name) table = keysOf(name);
    if (name && brackets === '[[') {
      const position = repeats.get(name) ?? 0;
      repeats.set(name, position + 1);
      table.push(String(position));
    }
    const assigned = ASSIGNMENT.exec(line)?.[1];
    if (!name && !assigned) continue;
    const keys = [...table, ...keysOf(assigned ?? '')];
    const differing = wanted.findIndex((key, depth) => key !== keys[depth]);
    const shared = differing < 0 ? wanted.length : differing;
    if (shared > (best?.shared ?? 0)) best = { line: index + 1, shared };
  }
  return best?.line;
}
