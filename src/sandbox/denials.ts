import { dirname, resolve } from 'node:path';
import type { LaunchRequest } from './launch.js';
import { real } from './paths.js';
import { canRead, canWrite, type View } from './view.js';

export interface Denial {
  /** What the plugin lacks, as a clause: "it has no network permission". */
  readonly lack: string;
  readonly hint: string;
}

const OUT_OF_MEMORY =
  /out of memory|allocation failed|MemoryError|ENOMEM|cannot allocate|bad_alloc|memory allocation of \d+|failed to (?:reserve|allocate)|Fatal .*OOM/i;
const REFUSED = /EACCES|permission denied/i;
const NOT_PERMITTED = /EPERM|operation not permitted/i;
const ABOUT_FILES =
  /EACCES|ENOENT|EROFS|permission denied|no such file|read-only file|cannot find (?:module|package)|can(?:no|')t open|not found/i;
const NO_DNS = /EAI_AGAIN|ENOTFOUND|name resolution|could not resolve|fetch failed|dial (?:tcp|udp)/i;
const ABOUT_SOCKETS = /\b(?:connect|listen|bind|socket|urlopen|dial)\b|\[Errno 13\] Permission denied(?!:)/i;
const ABOUT_CHILDREN = /\b(?:spawn|spawnSync|fork|vfork)\b|\[Errno 1\] Operation not permitted(?!:)/i;
const PATH = /(['"`])((?:file:\/\/|\.{0,2})\/[^'"`\n]+|[^'"`\s/]+(?:\/[^'"`\n]*|\.\w+))\1|(?<![\w.:/])(\/[^\s'"`:,]+)/g;
const JUDGED_LINES = 40;
const JUDGED_CHARACTERS = 1000;

export function memoryDenial({ permissions, advise }: LaunchRequest): Denial {
  return { lack: `its memory limit is ${Math.round(permissions.memory / 2 ** 20)} MiB`, hint: advise('memory') };
}

/** Reads a confined plugin's last words for signs that the sandbox stopped it. The kernel itself does not say. */
export function likelyDenial(words: string, request: LaunchRequest, view: View): Denial | undefined {
  const { permissions, advise } = request;
  for (const whole of words.trimEnd().split('\n').slice(-JUDGED_LINES).reverse()) {
    const line = whole.slice(0, JUDGED_CHARACTERS);
    if (OUT_OF_MEMORY.test(line)) return memoryDenial(request);
    if (
      !permissions.exec &&
      ((NOT_PERMITTED.test(line) && ABOUT_CHILDREN.test(line)) || /can(?:no|')t fork/i.test(line))
    ) {
      return { lack: 'it has no exec permission, so it cannot start processes', hint: advise('exec') };
    }
    const socket = REFUSED.test(line) && ABOUT_SOCKETS.test(line.replace(PATH, ''));
    if (socket && (permissions.network || /\b(?:EACCES|unix) \//.test(line))) {
      return { lack: 'no permission allows Unix sockets', hint: 'Have the host pass on what it needs, or use TCP.' };
    }
    if (!permissions.network && (socket || NO_DNS.test(line))) {
      return { lack: 'it has no network permission', hint: advise('network') };
    }
    const denial = ABOUT_FILES.test(line) ? fileDenial(line, request, view) : undefined;
    if (denial) return denial;
  }
  return undefined;
}

function fileDenial(line: string, { cwd, advise }: LaunchRequest, view: View): Denial | undefined {
  const refused = REFUSED.test(line) || /EROFS|read-only file/i.test(line);
  for (const [, , quoted, bare] of line.split(' imported from ')[0]?.matchAll(PATH) ?? []) {
    const path = resolve(cwd, (quoted ?? bare ?? '').replace(/^file:\/\//, ''));
    const existing = real(path);
    const parent = real(dirname(path));
    if (existing && !canRead(view, existing)) {
      return { lack: `it has no permission to read or write ${existing}`, hint: advise('read', existing) };
    }
    // An unquoted path at the start of a line is the name of the program that complains.
    if (!parent || canWrite(view, existing ?? parent) || (bare && line.startsWith(bare))) continue;
    if (refused || (!existing && !canRead(view, parent))) {
      const lack =
        existing || refused ? `it has no permission to write ${path}` : `it has no permission to use ${parent}`;
      return { lack, hint: advise('write', existing ?? parent) };
    }
  }
  return undefined;
}
