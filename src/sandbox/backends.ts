import { text } from 'node:stream/consumers';
import { bubblewrap } from './bubblewrap.js';
import { LaunchError } from './executable.js';
import { landlock } from './landlock.js';
import { BACKENDS, type BackendName, NOTHING, type SandboxMode } from './permissions.js';
import { type Confinement, type Launch, spawnLaunch } from './spawn.js';
import { ARCHITECTURES } from './syscalls.js';
import { systemPaths } from './system-paths.js';
import { viewOf } from './view.js';

export const CONFINE: Readonly<Record<BackendName, (confinement: Confinement) => Launch>> = { bubblewrap, landlock };

export type Probe =
  | { readonly works: true; readonly abi?: number | undefined }
  | { readonly works: false; readonly cause: string; readonly remedy: string };

const PROBE_TIMEOUT = 20_000;

/** What a failed probe says, and what to do about it. The first match counts. */
const REMEDIES: Readonly<Record<BackendName, readonly (readonly [RegExp, string])[]>> = {
  bubblewrap: [
    [/not installed/, 'Install the bubblewrap package.'],
    [
      /mount proc/i,
      "The container masks parts of /proc. Use Landlock there, or run it with Docker's --security-opt systempaths=unconfined.",
    ],
    [
      /uid map|RTM_NEWADDR/,
      'AppArmor restricts user namespaces, as on Ubuntu 24.04. Give bwrap an AppArmor profile that allows userns, or use Landlock.',
    ],
    [
      /./,
      'It needs new namespaces, which containers and hardened systems forbid. Allow user namespaces, or use Landlock.',
    ],
  ],
  landlock: [
    [
      /ENOSYS|EPERM/,
      "It needs Linux 5.13 or later. In a container, the seccomp profile must allow the landlock_* calls, as Docker's does from version 23.",
    ],
    [/ENOTSUP/, 'It is built into this kernel but not enabled. Add "landlock" to the lsm= boot parameter.'],
    [/koffi/i, 'Its launcher needs the koffi package. Install Outrigger again, with optional dependencies.'],
    [/./, 'It needs Linux 5.13 or later with Landlock enabled, and /bin/sh.'],
  ],
};

const probes = new Map<BackendName, Promise<Probe>>();

/** Finds out whether a back end works here by confining a command with it, once for each host process. */
export function probe(name: BackendName): Promise<Probe> {
  const result = probes.get(name) ?? runProbe(name);
  probes.set(name, result);
  return result;
}

async function runProbe(name: BackendName): Promise<Probe> {
  if (process.platform !== 'linux' || !Object.hasOwn(ARCHITECTURES, process.arch)) {
    const cause = `it needs Linux on x86-64 or arm64, and this is ${process.platform} on ${process.arch}`;
    return { works: false, cause, remedy: 'Run Outrigger in a Linux virtual machine or container.' };
  }
  try {
    let abi: number | undefined;
    const noteAbi = (offered: number): number => {
      abi = offered;
      return offered;
    };
    const trial: Confinement = {
      ...NOTHING,
      argv: ['/bin/sh', '-c', ':'],
      cwd: '/',
      env: {},
      view: viewOf(systemPaths(false)),
    };
    await runToEnd(name === 'landlock' ? landlock(trial, noteAbi) : bubblewrap(trial));
    return { works: true, abi };
  } catch (error) {
    const cause = (error as Error).message;
    return { works: false, cause, remedy: REMEDIES[name].find(([sign]) => sign.test(cause))?.[1] ?? '' };
  }
}

async function runToEnd(launch: Launch): Promise<void> {
  const { process: started, stdin, stdout, stderr, release } = await spawnLaunch(launch);
  const timer = setTimeout(() => started.kill('SIGKILL'), PROBE_TIMEOUT);
  const closed = new Promise((resolve) => started.once('close', resolve));
  const [confined, status, words] = await Promise.all([release(), closed, text(stderr)]).finally(() => {
    clearTimeout(timer);
    stdin.destroy();
    stdout.destroy();
  });
  if (confined && status === 0) return;
  const lines = words.trim().split('\n');
  throw new Error(
    lines.find((line) => /^\w*Error/.test(line)) ?? (lines[0] || `a trial run ended with ${status ?? 'a signal'}`),
  );
}

/** The back end that `mode` stands for here. Throws a LaunchError if it, or with `auto` every one, is unavailable. */
export async function chooseBackend(mode: Exclude<SandboxMode, 'off'>): Promise<BackendName> {
  const failures: string[] = [];
  for (const name of mode === 'auto' ? BACKENDS : [mode]) {
    const result = await probe(name);
    if (result.works) return name;
    if (mode !== 'auto')
      throw new LaunchError('sandbox', `the ${name} sandbox is unavailable: ${result.cause}`, result.remedy);
    failures.push(`${name}: ${result.cause}`);
  }
  throw new LaunchError(
    'sandbox',
    `no sandbox works here (${failures.join('; ')})`,
    'Run "outrigger doctor" for remedies. To run it unconfined, set the sandbox to "off".',
  );
}
