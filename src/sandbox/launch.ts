import { statSync } from 'node:fs';
import { baseEnvironment } from './environment.js';
import { findProgram, LaunchError, requireRunnable } from './executable.js';

export interface LaunchRequest {
  readonly command: readonly [string, ...string[]];
  /** The working directory, absolute. */
  readonly dir: string;
  readonly env: Readonly<Record<string, string>>;
}

/** What to hand to `spawn`. */
export interface Launch {
  readonly file: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
}

/** Turns a plugin's command into what is spawned. Every process passes through here, so confinement goes here. */
export async function prepareLaunch({ command, dir, env }: LaunchRequest, temporary: string): Promise<Launch> {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new LaunchError('setup', `its folder ${dir} does not exist`);
  }
  const [name, ...args] = command;
  const file = findProgram(name, dir);
  requireRunnable(file, dir);
  return { file, args, cwd: dir, env: { ...baseEnvironment(temporary), ...env } };
}
