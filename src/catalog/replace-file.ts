import { chmodSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Writes `file` so that it holds the old content or the new, and never a part. Its mode stays. */
export function replaceFile(file: string, content: string | Buffer): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  const target = stats ? realpathSync(file) : file;
  const draft = join(dirname(target), `.${basename(target).slice(0, 100)}.${process.pid}.tmp`);
  try {
    writeFileSync(draft, content, { flag: 'wx', mode: stats?.mode, flush: true });
    if (stats) chmodSync(draft, stats.mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
