import { chmodSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../rpc/error.js';
import { atExit } from './at-exit.js';

const REMOVAL = { recursive: true, force: true, maxRetries: 2 };

/** A private folder that is removed on request, or else when the host ends. */
export class TemporaryFolder {
  readonly path = realpathSync(mkdtempSync(join(tmpdir(), 'outrigger-')));
  readonly #forget = atExit({ cleanUp: () => this.#removeByForce(), command: ['rm', '-rf', this.path] });

  async remove(): Promise<void> {
    await rm(this.path, REMOVAL).catch(() => this.#removeByForce());
    await this.#forget();
  }

  #removeByForce(): void {
    try {
      unlock(this.path);
      rmSync(this.path, REMOVAL);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return;
      process.emitWarning(`could not remove the temporary folder ${this.path}: ${messageOf(error)}`);
    }
  }
}

/** Programs leave read-only folders behind: Go's module cache is one. */
function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) unlock(join(folder, entry.name));
  }
}
