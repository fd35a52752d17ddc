import { accessSync, closeSync, constants, existsSync, openSync, readSync, statSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join, resolve } from 'node:path';

/** A command that cannot be run. The message reads on from the plugin's name. */
export class LaunchError extends Error {
  constructor(
    readonly code: 'setup' | 'sandbox',
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

const WINDOWS = process.platform === 'win32';
const HEAD_BYTES = 4096;
/** Linux follows this many #! lines. */
const INTERPRETER_DEPTH = 4;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The host's PATH, without relative entries: those would find programs in whatever folder a plugin names. */
export function searchPath(): string[] {
  return (process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin').split(delimiter).filter((folder) => isAbsolute(folder));
}

export function onPath(name: string): string | undefined {
  const names = WINDOWS ? [`${name}.exe`, name] : [name];
  return searchPath()
    .flatMap((folder) => names.map((candidate) => join(folder, candidate)))
    .find(isProgram);
}

/** Finds a command's program: a bare name on the host's PATH, anything else from `dir`. */
export function findProgram(name: string, dir: string): string {
  if (basename(name) === name) {
    const found = onPath(name) ?? (name === 'node' ? process.execPath : undefined);
    if (found) return found;
    const hint = existsSync(join(dir, name))
      ? `For the file in the plugin's folder, write "./${name}".`
      : "Install it, or give the program's path.";
    throw new LaunchError('setup', `the command "${name}" is not on PATH`, hint);
  }
  const path = resolve(dir, name);
  if (isProgram(path)) return path;
  if (!existsSync(path)) {
    throw new LaunchError('setup', `the command ${path} does not exist`, 'Has the plugin been built?');
  }
  if (!statSync(path).isFile()) throw new LaunchError('setup', `the command ${path} is not a file`);
  throw new LaunchError('setup', `the command ${path} is not executable`, `Run chmod +x on it.`);
}

export interface Shebang {
  readonly interpreter: string;
  /** The kernel passes the rest of the line as one argument. */
  readonly argument: string | undefined;
}

/** How the kernel would start a file: through an interpreter, a dynamic loader, or directly. */
export function inspectProgram(path: string): { shebang?: Shebang; loader?: string | undefined } {
  const head = readHead(path);
  if (head.toString('latin1', 0, 4) === '\x7fELF') return { loader: elfLoader(head) };
  const text = head.toString('utf8');
  if (text.startsWith('\ufeff#!')) {
    throw new LaunchError('setup', `${path} has a byte order mark before its #! line`, 'Save it as plain UTF-8.');
  }
  const [, interpreter, argument] = /^#![ \t]*([^ \t\n]+)[ \t]*([^\n]*)/.exec(text) ?? [];
  if (!interpreter) return {};
  if ((argument || interpreter).endsWith('\r')) {
    throw new LaunchError('setup', `the #! line of ${path} ends in a carriage return`, 'Save it with LF line endings.');
  }
  return { shebang: { interpreter, argument: argument?.trim() || undefined } };
}

/** Throws the real cause where starting `path` would fail with a bare ENOENT. */
export function requireRunnable(path: string, dir: string, depth = 0): void {
  if (WINDOWS || depth > INTERPRETER_DEPTH) return;
  const { shebang, loader } = inspectProgram(path);
  if (loader && !existsSync(loader)) {
    throw new LaunchError(
      'setup',
      `${path} needs the loader ${loader}, which does not exist`,
      'It was built for another C library or processor. Rebuild it for this system.',
    );
  }
  if (!shebang) return;
  const { interpreter, argument } = shebang;
  const named = basename(interpreter) === 'env' && /^[\w.+-]+$/.test(argument ?? '') ? argument : undefined;
  if (isProgram(resolve(dir, interpreter)) && (named === undefined || onPath(named))) {
    requireRunnable(resolve(dir, interpreter), dir, depth + 1);
    return;
  }
  throw new LaunchError(
    'setup',
    `${path} needs the interpreter ${named ?? interpreter}, which is not installed`,
    'Install it, or correct the #! line.',
  );
}

function readHead(path: string): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  let descriptor: number;
  try {
    descriptor = openSync(path, 'r');
  } catch {
    // A program may be executable without being readable.
    return head;
  }
  try {
    return head.subarray(0, readSync(descriptor, head, 0, HEAD_BYTES, 0));
  } finally {
    closeSync(descriptor);
  }
}

/** The PT_INTERP of a 64-bit little-endian ELF file, where it lies within `head`, as linkers put it. */
function elfLoader(head: Buffer): string | undefined {
  if (head.length < 64 || head[4] !== 2 || head[5] !== 1) return undefined;
  const table = Number(head.readBigUInt64LE(32));
  const entryBytes = head.readUInt16LE(54);
  for (let index = 0; index < head.readUInt16LE(56); index++) {
    const entry = table + index * entryBytes;
    if (entry + 56 > head.length) break;
    if (head.readUInt32LE(entry) !== 3) continue;
    const start = Number(head.readBigUInt64LE(entry + 8));
    const end = head.indexOf(0, start);
    return end > start ? head.toString('utf8', start, end) : undefined;
  }
  return undefined;
}
