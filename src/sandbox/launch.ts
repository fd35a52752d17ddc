import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, resolve } from 'node:path';
import { CONFINE, chooseBackend } from './backends.js';
import { requireDigest } from './digest.js';
import { baseEnvironment, secretValues } from './environment.js';
import { findProgram, LaunchError, requireRunnable } from './executable.js';
import { ownPackagePaths, packagesAround } from './node-packages.js';
import { isFile, isWithin, real } from './paths.js';
import type { GrantAdvice, Granted, SandboxMode } from './permissions.js';
import { findRuntime, type Runtime } from './runtime.js';
import type { Launch } from './spawn.js';
import { systemPaths } from './system-paths.js';
import { requireGranted, type View, viewOf } from './view.js';

export interface LaunchRequest {
  readonly command: readonly [string, ...string[]];
  /** The working directory, absolute. */
  readonly cwd: string;
  /** Whether that is the plugin's folder. If not, its folder is the one that holds its program or script. */
  readonly ownsCwd: boolean;
  /** Whether the host's own code wrote the command. A manifest's may not reach outside the plugin's folder. */
  readonly hostWroteCommand: boolean;
  readonly env: Readonly<Record<string, string>>;
  readonly digest: string | undefined;
  /** The file that `digest` is of. By default, the command's program. */
  readonly pinnedFile: string | undefined;
  readonly sandbox: SandboxMode;
  readonly permissions: Granted;
  readonly advise: GrantAdvice;
}

export interface Prepared {
  readonly launch: Launch;
  /** Absent when the sandbox is off. */
  readonly view: View | undefined;
  /** The values of the secrets that it is given. */
  readonly secrets: readonly string[];
}

type Reach = Runtime & { readonly view: View };

/** Worked out once for each plugin, so that links which it makes while it runs cannot widen its next start. */
const reaches = new WeakMap<LaunchRequest, Reach>();

/** Turns a plugin's command into what is spawned. Every process passes through here. */
export async function prepareLaunch(request: LaunchRequest, temporary: string): Promise<Prepared> {
  const { command, cwd, digest, sandbox, permissions } = request;
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new LaunchError('setup', `its folder ${cwd} does not exist`);
  }
  const [name, ...args] = command;
  const file = findProgram(name, cwd);
  requireRunnable(file, cwd);
  if (digest) await requireDigest(request.pinnedFile ?? file, digest);
  const given = secretValues(permissions.secrets);
  const secrets = Object.values(given);
  const environment = (path: readonly string[]): Record<string, string> => {
    const base = baseEnvironment(temporary);
    return { ...base, PATH: [...new Set(path), base.PATH].join(delimiter), ...request.env, ...given };
  };
  if (sandbox === 'off') {
    return {
      launch: { backend: 'off', file, args, cwd, env: environment([]), pipes: [0, 1] },
      view: undefined,
      secrets,
    };
  }

  const backend = await chooseBackend(sandbox);
  const reach = reaches.get(request) ?? (await findReach(request, file));
  reaches.set(request, reach);
  const view = { ...reach.view, write: [...reach.view.write, temporary] };
  const launch = CONFINE[backend]({
    ...permissions,
    argv: reach.argv,
    cwd: real(cwd) ?? cwd,
    env: environment(reach.path),
    view,
  });
  return { launch, view, secrets };
}

async function findReach(request: LaunchRequest, file: string): Promise<Reach> {
  const { command, cwd, digest, permissions, advise } = request;
  const [name, ...args] = command;
  requireGranted([...permissions.read, ...permissions.write]);
  const folder = request.ownsCwd ? cwd : folderOfCommand(request, file);
  const own = folder === undefined ? [] : [folder, ...packagesAround(real(folder) ?? folder)];
  // Whoever pinned a file knows its content already.
  const pinned = digest ? [file] : [];
  const paths = [...systemPaths(permissions.network), ...ownPackagePaths(), ...own, ...pinned, ...permissions.read];
  const { read, write } = viewOf(paths, permissions.write);
  const vouched = basename(name) === name || (request.hostWroteCommand && !isWithin(file, folder ?? cwd));
  const runtime = await findRuntime([file, ...args], vouched, {
    dir: real(cwd) ?? cwd,
    readable: [...read, ...write],
    advise,
  });
  return { ...runtime, view: viewOf([...paths, ...runtime.reads], permissions.write) };
}

/** The folder of the script that an installed interpreter is given, or else of the program. */
function folderOfCommand({ command: [name, ...args], cwd }: LaunchRequest, file: string): string | undefined {
  const script = args.find((argument) => !argument.startsWith('-'));
  const interpreted = /^(?:node|python|pypy|ruby|perl|php|deno|bun|(?:ba|da|z)?sh)[\d.]*$/.test(basename(file));
  const main = interpreted ? script && resolve(cwd, script) : basename(name) !== name && file;
  if (!main || !isFile(main)) return undefined;
  const folder = dirname(main);
  if (!isWithin(real(homedir()) ?? homedir(), real(folder) ?? folder)) return folder;
  throw new LaunchError(
    'sandbox',
    `its folder would be ${folder}, all of which it could read`,
    'Move it into a folder of its own, or pass `dir`.',
  );
}
