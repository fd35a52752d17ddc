import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { inspectProgram, LaunchError, onPath, searchPath } from './executable.js';
import { behindShim, isInstalled } from './interpreters.js';
import { packagesAround } from './node-packages.js';
import { ancestors, isFile, isWithin, real, staysIn } from './paths.js';
import type { GrantAdvice } from './permissions.js';

/** What a command needs in order to start confined. */
export interface Runtime {
  /** The command, with any shim replaced by its interpreter. */
  readonly argv: readonly [string, ...string[]];
  readonly reads: readonly string[];
  /** Folders to put first on PATH, in place of shims. */
  readonly path: readonly string[];
}

export interface RuntimeSearch {
  /** The working directory. */
  readonly dir: string;
  /** What the plugin can read anyway, with links resolved. */
  readonly readable: readonly string[];
  readonly advise: GrantAdvice;
}

const SHELL = /^(?:sh|bash|dash|ash|zsh|ksh)$/;
/** What a wrapper script is most likely to start. */
const USUAL_INTERPRETERS = ['node', 'python3'];
const INTERPRETER_DEPTH = 4;
const VENV_CONFIG_BYTES = 64 * 1024;

/**
 * Follows a command through its links, its #! lines and its virtualenv. A path is `vouched` for when the host named
 * it. One that the plugin named adds to its reads only if it leads to a program that the host has installed.
 */
export async function findRuntime(
  command: readonly [string, ...string[]],
  vouched: boolean,
  search: RuntimeSearch,
): Promise<Runtime> {
  const finder = new Finder(search);
  const argv = await finder.follow(command, vouched, 0);
  return { argv, reads: finder.reads, path: finder.path };
}

class Finder {
  readonly #search: RuntimeSearch;
  readonly reads: string[] = [];
  readonly path: string[] = [];

  constructor(search: RuntimeSearch) {
    this.#search = search;
  }

  async follow([named, ...args]: Runtime['argv'], vouched: boolean, depth: number): Promise<Runtime['argv']> {
    const program = await behindShim(named);
    if (program !== named) this.path.push(dirname(program));
    const file = real(program) ?? program;
    const trusted = vouched || program !== named || (await isInstalled(file));
    if (!trusted && !this.#search.readable.some((folder) => isWithin(file, folder))) {
      const what = `its command leads to ${file}, which is outside its folder and is not a program on PATH`;
      throw new LaunchError('sandbox', what, this.#search.advise('read', file));
    }
    this.reads.push(program);
    const { shebang, loader } = inspectProgram(file);
    if (trusted && loader) this.reads.push(...librariesOf(file));
    if (trusted && file.split(sep).includes('node_modules')) this.reads.push(...packagesAround(dirname(file)));
    await this.#addVirtualenv(program, vouched);
    if (SHELL.test(basename(program)) && depth < INTERPRETER_DEPTH) await this.#addUsualInterpreters();
    if (!shebang || depth >= INTERPRETER_DEPTH) return [program, ...args];

    const { interpreter, argument } = shebang;
    const [name, ...flags] = basename(interpreter) === 'env' ? (argument ?? '').replace(/^-S\s*/, '').split(/\s+/) : [];
    // The host does the look-up of "#!/usr/bin/env NAME", since inside the sandbox it could find another program.
    const found = name && /^\w[\w.+-]*$/.test(name) && !/["'$\\]/.test(argument ?? '') ? onPath(name) : undefined;
    if (found) return this.follow([found, ...flags, program, ...args], true, depth + 1);
    const before = argument === undefined ? [] : [argument];
    return this.follow([resolve(this.#search.dir, interpreter), ...before, program, ...args], trusted, depth + 1);
  }

  async #addUsualInterpreters(): Promise<void> {
    for (const path of USUAL_INTERPRETERS.flatMap((name) => onPath(name) ?? [])) {
      // The script may use neither, so a broken one is its own to report.
      await this.follow([path], true, INTERPRETER_DEPTH).catch(() => {});
    }
  }

  async #addVirtualenv(program: string, vouched: boolean): Promise<void> {
    const folder = real(dirname(dirname(program)));
    const [config] = folder ? staysIn(folder, join(folder, 'pyvenv.cfg')) : [];
    if (!folder || !config || !isFile(config) || statSync(config).size > VENV_CONFIG_BYTES) return;
    const { dir, readable, advise } = this.#search;
    const active = searchPath().some((entry) => real(entry) === join(folder, 'bin'));
    const ofProject = ancestors(dir).includes(dirname(folder));
    if (!vouched && !active && !ofProject && !readable.some((granted) => isWithin(folder, granted))) {
      const what = `its command uses the virtualenv ${folder}, which is neither active nor beside the plugin`;
      throw new LaunchError('sandbox', what, advise('read', folder));
    }
    this.reads.push(config, ...['bin', 'lib', 'lib64'].flatMap((name) => staysIn(folder, join(folder, name))));
    // A virtualenv made with --copies finds its standard library through `home` alone.
    const home = /^home\s*=\s*(\/.*?)\s*$/m.exec(readFileSync(config, 'utf8'))?.[1];
    const base = home && real(join(home, 'python3'));
    if (base && (await isInstalled(base))) this.reads.push(join(home, 'python3'), ...librariesOf(base));
  }
}

/** The libraries of a program installed as PREFIX/bin/NAME. Never the whole prefix, which may be ~/.local. */
function librariesOf(file: string): string[] {
  const prefix = dirname(dirname(file));
  if (basename(dirname(file)) !== 'bin' || prefix === real(homedir())) return [];
  const names = ['lib', 'lib64', 'libexec'];
  if (basename(file) === 'java') names.push('conf');
  if (existsSync(join(prefix, 'conda-meta'))) names.push('ssl/cacert.pem', 'ssl/cert.pem', 'ssl/openssl.cnf');
  return names.flatMap((name) => staysIn(prefix, join(prefix, name)));
}
