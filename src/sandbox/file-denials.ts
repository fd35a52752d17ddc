import { accessSync, constants } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Denial } from './denials.js';
import { onPath } from './executable.js';
import type { LaunchRequest } from './launch.js';
import { linkedPackages } from './node-packages.js';
import { ancestors, isWithin, real } from './paths.js';
import { canRead, canWrite, type View } from './view.js';

const REFUSED = /\bEACCES\b|permission denied/i;
const READ_ONLY = /\bEROFS\b|read-only file/i;
const MISSING =
  /\bENOENT\b|no such file|directory nonexistent|: (?:command )?not found$|cannot find (?:module|package)/i;
const WRITING = /\b(?:mkdir|mkdtemp|rmdir|unlink|rename|cannot (?:create|touch|remove))\b/;
const LOADING = /\b(?:spawn|spawnSync|exec|scandir|opendir|stat|lstat|cat|can(?:no|')t (?:open|find))\b|not found$/i;
/** In a shell's "run.sh: 3: ./tool: Permission denied", nothing stands before the path. A failed write has a verb. */
const STARTING = /\b(?:spawn|spawnSync|exec)\b|: \d+: [^\s:]+: Permission denied$/;

const QUOTED = /(?<!\w)['"`‘]([^'"`’\n]+)['"`’]/g;
const SPAWNED = /\bspawn(?:Sync)? (.+) E[A-Z]+\b/;
/** C's form, as shells and Go use it: "cannot open PATH: No such file". */
const BEFORE_CAUSE =
  /([^:]+): (?:permission denied|read-only file|no such file|directory nonexistent|(?:command )?not found$)/i;
const PACKAGE = /cannot find (?:module|package) '((?:@[^/']+\/)?[^./'][^/']*)/i;

/** The paths that an error message may be about. */
function namesIn(line: string): string[] {
  const quoted = [...line.matchAll(QUOTED)].map(([, name = '']) => name.replace(/^file:\/\//, ''));
  if (quoted.length) return quoted;
  const clause = SPAWNED.exec(line)?.[1] ?? BEFORE_CAUSE.exec(line)?.[1] ?? '';
  const name = /(?<!\S)\.{0,2}\/.*|\S+$/.exec(clause)?.[0];
  return name ? [name] : [];
}

function hostMay(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/** Blames the sandbox for an error about a file only if the same attempt could have worked outside it. */
export function fileDenial(line: string, { cwd, advise }: LaunchRequest, view: View): Denial | undefined {
  if (![REFUSED, READ_ONLY, MISSING].some((sign) => sign.test(line))) return undefined;
  const dir = real(cwd) ?? cwd;
  const unreadable = (path: string | undefined): Denial | undefined => {
    const target = path && real(path);
    if (!target || canRead(view, target) || !hostMay(target, constants.R_OK)) return undefined;
    // A package is of no use one file at a time.
    const needed = linkedPackages(dir).find((folder) => isWithin(target, folder) && !isWithin(dir, folder)) ?? target;
    return { lack: `it has no permission to read or write ${needed}`, hint: advise('read', needed) };
  };

  const wanted = PACKAGE.exec(line)?.[1];
  if (wanted) {
    const folder = ancestors(dir)
      .map((above) => join(above, 'node_modules', wanted))
      .find(real);
    return folder && !canRead(view, real(join(folder, 'package.json')) ?? folder) ? unreadable(folder) : undefined;
  }

  for (const name of namesIn(line)) {
    const path = resolve(dir, name);
    const existing = real(path) ?? (/cannot find module/i.test(line) ? real(`${path}.js`) : undefined);
    const writing = READ_ONLY.test(line) || WRITING.test(line);
    const denial = writing ? undefined : unreadable(existing ?? (name.includes('/') ? undefined : onPath(name)));
    if (denial) return denial;

    const place = existing ?? ancestors(path).map(real).find(Boolean);
    if (!place || canWrite(view, place) || !hostMay(place, constants.W_OK)) continue;
    const hint = advise('write', place);
    // A back end that hides files refuses a write as a read-only disk would. There, EACCES has another cause.
    if (READ_ONLY.test(line) || (REFUSED.test(line) && !view.hidesRest && !STARTING.test(line))) {
      return { lack: `it has no permission to write ${existing ?? path}`, hint };
    }
    // Creating a file in a hidden folder fails as opening a missing one does.
    const folder = real(dirname(path));
    if (!MISSING.test(line) || !folder || !isHidden(view, existing ?? folder)) continue;
    if (writing) return { lack: `it has no permission to write ${existing ?? path}`, hint };
    if (!LOADING.test(line)) return { lack: `it has no permission to read or write in ${folder}`, hint };
  }
  return undefined;
}

/** The folders above what a plugin has are there for it, though empty. */
function isHidden(view: View, path: string): boolean {
  if (!view.hidesRest || canRead(view, path)) return false;
  return ![...view.read, ...view.write].some((granted) => isWithin(granted, path));
}
