import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { Link } from '../rpc/outbox.js';
import { LaunchError } from '../sandbox/executable.js';
import type { Launch } from '../sandbox/launch.js';
import { atExit } from './at-exit.js';
import { within } from './deadline.js';
import type { ExitStatus, Loss } from './death.js';
import { signalGroup } from './process-group.js';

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

/** One process and its descendants, from spawn to reaping. It does not keep Node alive until it is stopped. */
export class Child implements Link {
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #pid: number;
  readonly #exited: Promise<ExitStatus>;
  /** The process has ended, and nothing holds its pipes any more. */
  readonly #closed: Promise<unknown>;
  readonly #forget = atExit(() => this.#signal('SIGKILL'));
  #status: ExitStatus | undefined;
  #stopping = false;
  #killed: Promise<void> | undefined;

  /** Throws a LaunchError if the system refuses to start it. */
  static async spawn({ file, args, cwd, env }: Launch): Promise<Child> {
    try {
      // In a session of its own, the whole tree can be signalled, and the terminal's Ctrl-C goes to the host alone.
      const started = spawn(file, args, { cwd, env, detached: process.platform !== 'win32', windowsHide: true });
      if (started.pid !== undefined) return new Child(started, started.pid);
      throw await new Promise((resolve) => started.once('error', resolve));
    } catch (error) {
      throw new LaunchError('setup', `the system could not start ${file} (${(error as NodeJS.ErrnoException).code})`);
    }
  }

  private constructor(started: ChildProcessWithoutNullStreams, pid: number) {
    this.#process = started;
    this.#pid = pid;
    this.#closed = new Promise((resolve) => started.once('close', resolve));
    this.#exited = new Promise((resolve) => {
      started.once('exit', (exitCode, signal) => {
        this.#status = { exitCode: exitCode ?? undefined, signal: signal ?? undefined };
        resolve(this.#status);
      });
    });
    started.unref();
    for (const pipe of this.#pipes) pipe.on('error', () => {}).unref();
  }

  listen(events: ChildEvents): void {
    const { stdin, stdout, stderr } = this.#process;
    stdout.on('data', events.stdout);
    stderr.on('data', events.stderr);
    stdin.on('drain', events.drained);
    const first = new Promise<Loss>((resolve) => {
      stdout.once('close', () => resolve('stdout'));
      stdin.once('error', () => resolve('stdin'));
      this.#exited.then(resolve);
    });
    first.then(async (loss) => {
      await within(SETTLING, this.#exited);
      if (this.#status) {
        if (!this.#stopping) this.#signal('SIGKILL');
        await within(SETTLING, this.#closed);
      }
      events.lost(this.#status ?? loss);
    });
  }

  write(text: string): boolean {
    const { stdin } = this.#process;
    return !stdin.writable || stdin.write(text, 'latin1');
  }

  pause(): void {
    // What a dead process left in the pipe is bounded, and may hold its answer.
    if (!this.#status) this.#process.stdout.pause();
  }

  resume(): void {
    this.#process.stdout.resume();
  }

  /** Closes stdin, then sends SIGTERM, then SIGKILL, allowing `deadline` milliseconds for each. */
  async stop(deadline: number): Promise<void> {
    this.#stopping = true;
    this.#process.stdin.end();
    await within(deadline, this.#exited);
    if (this.#signal('SIGTERM')) {
      const due = performance.now() + deadline;
      await within(deadline, this.#closed);
      // Descendants that hold no pipe end without an event.
      while (performance.now() < due && this.#signal(0)) await delay(POLLING);
    }
    await this.kill(deadline);
  }

  kill(deadline: number): Promise<void> {
    this.#killed ??= this.#kill(deadline);
    return this.#killed;
  }

  async #kill(deadline: number): Promise<void> {
    this.#signal('SIGKILL');
    await within(deadline, this.#exited);
    await within(SETTLING, this.#closed);
    for (const pipe of this.#pipes) pipe.destroy();
    this.#forget();
  }

  get #pipes(): Socket[] {
    const { stdin, stdout, stderr } = this.#process;
    return [stdin, stdout, stderr] as Socket[];
  }

  #signal(signal: NodeJS.Signals | 0): boolean {
    return signalGroup(this.#pid, signal);
  }
}
