import { chmodSync, chownSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** New content for a file, written beside it. Until `commit`, the file is as it was. */
export class Draft {
  readonly #target: string;
  readonly path: string;

  constructor(file: string) {
    this.#target = statSync(file, { throwIfNoEntry: false }) ? realpathSync(file) : file;
    const unique = Math.random().toString(36).slice(2, 10);
    this.path = join(dirname(this.#target), `.${basename(this.#target).slice(0, 50)}.${unique}.tmp`);
  }

  /** The draft takes the file's mode, and its owner where that is allowed. */
  write(content: string | Buffer): void {
    const stats = statSync(this.#target, { throwIfNoEntry: false });
    writeFileSync(this.path, content, { flag: 'wx', mode: stats?.mode, flush: true });
    if (stats && process.getuid?.() === 0) chownSync(this.path, stats.uid, stats.gid);
    if (stats) chmodSync(this.path, stats.mode);
  }

  commit(): void {
    renameSync(this.path, this.#target);
  }

  discard(): void {
    rmSync(this.path, { force: true });
  }
}

/** Writes `file` so that it holds the old content or the new, and never a part. */
export function replaceFile(file: string, content: string | Buffer): void {
  const draft = new Draft(file);
  try {
    draft.write(content);
    draft.commit();
  } finally {
    draft.discard();
  }
}
