import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { Report } from 'outrigger';
import { onTestFinished } from 'vitest';
import { USUAL_SANDBOX } from './sandbox.js';

export const MAIN = fileURLToPath(new URL('../../dist/lib/cli.js', import.meta.url));

export interface Ending {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Running {
  readonly ended: Promise<Ending>;
  /** Resolves once stderr holds `text`. */
  says(text: string): Promise<void>;
  signal(name: NodeJS.Signals): void;
}

/** `env` adds to this process's environment. */
export function start([program, ...args]: readonly [string, ...string[]], options: SpawnOptions = {}): Running {
  const child = spawn(program, args, {
    ...options,
    env: { ...process.env, ...options.env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] += text;
    });
  }
  return {
    ended: once(child, 'close').then(([status]) => ({ status, ...output })),
    async says(text) {
      while (!output.stderr.includes(text)) await once(child.stderr, 'data');
    },
    signal: (name) => child.kill(name),
  };
}

/** Where no sandbox works, a scan would refuse the tests' own modules. */
export function runnable(args: readonly string[]): readonly string[] {
  return USUAL_SANDBOX === 'off' && args[0] === 'scan' ? ['scan', '--sandbox', 'off', ...args.slice(1)] : args;
}

export function outrigger(args: readonly string[], options?: SpawnOptions): Promise<Ending> {
  return start([process.execPath, MAIN, ...runnable(args)], options).ended;
}

export async function scanAsJson(
  args: readonly string[],
  options?: SpawnOptions,
): Promise<Ending & { report: Report }> {
  const ending = await outrigger(['scan', ...args, '--format', 'json'], options);
  if (!ending.stdout) throw new Error(`no report, and exit code ${ending.status}: ${ending.stderr}`);
  return { ...ending, report: JSON.parse(ending.stdout) };
}

/** Runs a bash script in which "$@" is the command with these arguments. */
export function inShell(script: string, args: readonly string[]): Promise<Ending> {
  return start(['bash', '-c', script, 'bash', process.execPath, MAIN, ...runnable(args)]).ended;
}
