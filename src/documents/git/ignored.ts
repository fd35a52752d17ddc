import type { Repository } from './repository.js';

/** Those of `paths`, relative to the project, that an ignore rule covers. Being tracked does not save a file. */
export async function ignoredAmong({ git, prefix }: Repository, paths: readonly string[]): Promise<Set<string>> {
  // This command refuses ":(literal)". It expands no globs, and "./" keeps a colon from being read as magic.
  const base = `./${prefix}`;
  const input = paths.map((path) => `${base}${path}\0`).join('');
  const matched = await git.fields(['check-ignore', '--no-index', '--stdin', '-z'], { input, accept: [1] });
  const gitsOwn = paths.filter((path) => path.split('/').includes('.git'));
  return new Set([...matched.map((path) => path.slice(base.length)), ...gitsOwn]);
}
