import { fork, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  closeSync,
  cpSync,
  lchownSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { lacking } from './sandbox.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const FIXTURE = join(ROOT, 'test/fixtures/dishonest');
const NOBODY = { uid: 65534, gid: 65534 };
export const USERS = ['root', 'an ordinary user'] as const;
/** Past those that Node closes for its children. */
export const STRAY_DESCRIPTOR = 100;

/** The options that make `spawn` run as `user`. Skips the test if that cannot be had. */
export function as(user: (typeof USERS)[number]): { uid?: number; gid?: number } {
  const root = process.getuid?.() === 0;
  if (user === 'root') return root ? {} : lacking('the tests are not running as root');
  if (!root) return {};
  const { status } = spawnSync(process.execPath, ['--check', join(FIXTURE, 'host.js')], NOBODY);
  return status === 0 ? NOBODY : lacking('an ordinary user cannot reach this checkout or this Node');
}

/** A plugin's folder, a canary beside it, and a host to run it, all belonging to one user. */
export class Stage {
  readonly folder = mkdtempSync(join(tmpdir(), 'stage-'));
  readonly dir = join(this.folder, 'plugin');
  readonly outside = join(this.folder, 'outside');
  readonly canary = join(this.outside, 'canary');
  /** The canary's content, a listener's greeting, and the value of the host's HOST_ONLY variable. */
  readonly word = randomUUID();
  readonly host;
  readonly #ids;
  readonly #cleanUps = [];

  constructor(ids, abi = 0) {
    this.#ids = ids;
    cpSync(FIXTURE, this.dir, { recursive: true, filter: (path) => !path.endsWith('host.js') });
    mkdirSync(this.outside);
    mkdirSync(join(this.folder, 'tmp'));
    writeFileSync(join(this.folder, 'inherited'), this.word);
    this.reset();
    const inherited = openSync(join(this.folder, 'inherited'), 'r');
    const stdio = ['ignore', 'inherit', 'inherit', 'ipc', ...Array(STRAY_DESCRIPTOR - 4).fill('ignore'), inherited];
    const env = { PATH: process.env.PATH, HOME: this.folder, TMPDIR: join(this.folder, 'tmp'), HOST_ONLY: this.word };
    this.host = fork(join(FIXTURE, 'host.js'), [String(abi)], { ...ids, cwd: this.folder, env, stdio, execArgv: [] });
    closeSync(inherited);
  }

  /** Puts the canary back, and gives every file to the user: only the sandbox may stand in the plugin's way. */
  reset(): void {
    for (const name of readdirSync(this.outside)) rmSync(join(this.outside, name), { recursive: true });
    writeFileSync(this.canary, this.word, { mode: 0o600 });
    this.own();
  }

  own(): void {
    const { uid, gid } = this.#ids;
    if (uid === undefined) return;
    for (const path of ['.', 'tmp', 'inherited', 'plugin', 'outside']) lchownSync(join(this.folder, path), uid, gid);
    for (const folder of [this.dir, this.outside]) {
      for (const name of readdirSync(folder)) lchownSync(join(folder, name), uid, gid);
    }
  }

  async order(message: object): Promise<{ result?: unknown; code?: string; message?: string }> {
    this.host.send(message);
    return (await once(this.host, 'message'))[0];
  }

  attempt(options: object, params: unknown[], close = true) {
    const usual = { command: ['node', 'plugin.cjs', this.word], dir: this.dir };
    const env = { NODE_PATH: join(ROOT, 'node_modules'), ...options.env };
    return this.order({ options: { ...usual, ...options, env }, params, close });
  }

  /** A process of the same user, which ends when its stdin does. */
  async bystander() {
    const child = spawn('/bin/sh', ['-c', 'echo; read line'], this.#ids);
    this.later(() => child.kill('SIGKILL'));
    await once(child.stdout, 'data');
    return child;
  }

  later(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  async remove(): Promise<void> {
    for (const cleanUp of this.#cleanUps) cleanUp();
    if (this.host.connected) {
      this.host.disconnect();
      await once(this.host, 'exit');
    }
    rmSync(this.folder, { recursive: true, force: true });
  }
}
