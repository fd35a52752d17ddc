import { constants } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import type { Link } from '../rpc/outbox.js';
import type { Launch, Spawned } from '../sandbox/spawn.js';
import { atExit } from './at-exit.js';
import { within } from './deadline.js';
import type { ExitStatus, Loss } from './death.js';
import { signalGroup } from './process-group.js';
import { descendantsOf, memoryOfTree } from './process-tree.js';

export interface ChildEvents {
  stdout(chunk: Buffer): void;
  stderr(chunk: Buffer): void;
  drained(): void;
  /** Called at most once, when all that the process wrote has been read. */
  lost(loss: Loss): void;
}

/** Pipes and the exit status arrive in any order. This is how long one waits for the others. */
const SETTLING = 250;
const POLLING = 10;
const MEMORY_POLLING = 250;

/** One process and its descendants, from spawn to reaping. It does not keep Node alive until it is stopped. */
export class Child implements Link {
  readonly #spawned: Spawned;
  readonly #backend: Launch['backend'];
  readonly #exited: Promise<ExitStatus>;
  /** The process has ended, and nothing holds its pipes any more. */
  readonly #closed: Promise<unknown>;
  readonly #forget: () => Promise<void>;
  #memoryWatch: NodeJS.Timeout | undefined;
  #onLoss = (_loss: Loss): void => {};
  #status: ExitStatus | undefined;
  #stopping = false;
  #killed: Promise<void> | undefined;

  constructor(spawned: Spawned, backend: Launch['backend']) {
    const { process: started, pid } = spawned;
    this.#spawned = spawned;
    this.#backend = backend;
    this.#forget = atExit({ cleanUp: () => this.#signal('SIGKILL'), command: ['kill', '-s', 'KILL', '--', `-${pid}`] });
    this.#closed = new Promise((resolve) => started.once('close', resolve));
    this.#exited = new Promise((resolve) => {
      started.once('exit', (exitCode, signal) => {
        this.#status = statusOf(exitCode, signal, backend);
        resolve(this.#status);
      });
    });
    started.unref();
  }

  get pid(): number {
    return this.#spawned.pid;
  }

  /** Lets the plugin's command start. Under a sandbox, its whole tree may hold `memory` bytes. */
  run(events: ChildEvents, memory: number): void {
    const { stdin, stdout, stderr, pid, release } = this.#spawned;
    stdout.on('data', events.stdout);
    stderr.on('data', events.stderr);
    stdin.on('drain', events.drained);
    const confined = release();
    const first = new Promise<Loss>((resolve) => {
      this.#onLoss = resolve;
      stdout.once('close', () => resolve('stdout'));
      stdin.once('error', () => resolve('stdin'));
      this.#exited.then(resolve);
    });
    first.then(async (loss) => {
      if (loss === 'memory') return events.lost(loss);
      await within(SETTLING, this.#exited);
      if (!this.#status) return events.lost(loss);
      if (!this.#stopping) this.#signal('SIGKILL');
      await within(SETTLING, this.#closed);
      events.lost((await confined) || this.#status.signal ? this.#status : 'unconfined');
    });
    if (this.#backend === 'off' || memory === Infinity) return;
    // The kernel's limit is for each process, and overlooks shared and read-only pages.
    this.#memoryWatch = setInterval(() => memoryOfTree(pid) > memory && this.#onLoss('memory'), MEMORY_POLLING).unref();
  }

  write(text: string): boolean {
    const { stdin } = this.#spawned;
    if (stdin.writable) return stdin.write(text, 'latin1');
    this.#onLoss('stdin');
    return true;
  }

  pause(): void {
    // What a dead process left in the pipe is bounded, and may hold its answer.
    if (!this.#status) this.#spawned.stdout.pause();
  }

  resume(): void {
    this.#spawned.stdout.resume();
  }

  /** Closes stdin, then sends SIGTERM, then SIGKILL, allowing `deadline` milliseconds for each. */
  async stop(deadline: number): Promise<void> {
    this.#stopping = true;
    this.#spawned.stdin.end();
    await within(deadline, this.#exited);
    if (this.#terminate()) {
      const due = performance.now() + deadline;
      await within(deadline, this.#closed);
      // Descendants that hold no pipe end without an event.
      while (this.#backend !== 'bubblewrap' && performance.now() < due && this.#signal(0)) await delay(POLLING);
    }
    await this.kill(deadline);
  }

  kill(deadline: number): Promise<void> {
    this.#killed ??= this.#kill(deadline);
    return this.#killed;
  }

  async #kill(deadline: number): Promise<void> {
    clearInterval(this.#memoryWatch);
    this.#signal('SIGKILL');
    await within(deadline, this.#exited);
    await within(SETTLING, this.#closed);
    for (const pipe of this.#spawned.process.stdio) pipe?.destroy();
    await this.#forget();
  }

  /** Sends SIGTERM, and says whether anything was there to get it. */
  #terminate(): boolean {
    if (this.#backend !== 'bubblewrap') return this.#signal('SIGTERM');
    // bubblewrap forwards no signal: it dies of it, and takes the plugin along before that can clean up.
    const inside = this.#status ? [] : descendantsOf(this.#spawned.pid);
    for (const pid of inside) {
      try {
        process.kill(pid, 'SIGTERM');
      } catch {
        // It has just ended.
      }
    }
    return inside.length > 0;
  }

  #signal(signal: NodeJS.Signals | 0): boolean {
    return signalGroup(this.#spawned.pid, signal);
  }
}

/** bubblewrap reports a signal as the exit code 128 + n. */
function statusOf(exitCode: number | null, signal: string | null, backend: Launch['backend']): ExitStatus {
  const relayed =
    backend === 'bubblewrap' && Object.entries(constants.signals).find(([, number]) => number + 128 === exitCode);
  return relayed
    ? { exitCode: undefined, signal: relayed[0] }
    : { exitCode: exitCode ?? undefined, signal: signal ?? undefined };
}
