import { parse, TomlError } from 'smol-toml';
import { type KeyPath, MANIFEST_BYTES, MANIFEST_DEPTH, type ParsedFile } from './checked-file.js';
import { fileError, readTextFile } from './text-file.js';

const KEY = String.raw`(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')`;
const DOTTED = String.raw`${KEY}(?:\s*\.\s*${KEY})*`;
const HEADER = new RegExp(String.raw`^\s*(\[\[?)\s*(${DOTTED})\s*\]`);
const ASSIGNMENT = new RegExp(String.raw`^\s*(${DOTTED})\s*=`);

export function readTomlFile(file: string): ParsedFile {
  const text = readTextFile(file, MANIFEST_BYTES);
  const value = parseToml(text, (cause, line) => {
    const hint = /escape/.test(cause) ? "Put a path that has backslashes in 'single quotes'." : undefined;
    return fileError(file, line, `not valid TOML: ${cause}`, hint);
  });
  return { file, value, lineOf: (path) => lineOf(text, path) };
}

/** Throws the error that `refusal` makes of what is wrong. */
export function parseToml(text: string, refusal: (cause: string, line: number) => Error): Record<string, unknown> {
  let value: Record<string, unknown>;
  try {
    value = parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw refusal(error.message.replace(/^Invalid TOML document: |\n.*/gs, ''), error.line);
  }
  // The parser bounds brackets, but not dotted keys.
  const deep = Object.keys(value).find((key) => isDeeper(value[key], MANIFEST_DEPTH));
  if (deep !== undefined) throw refusal(`it nests more than ${MANIFEST_DEPTH} deep`, lineOf(text, [deep]) ?? 1);
  return value;
}

function isDeeper(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeper(inner, depth - 1));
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
    if (name) table = keysOf(name).slice(0, wanted.length);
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
