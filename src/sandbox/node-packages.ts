import { type Dirent, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from './own-package.js';
import { ancestors, isFile, isWithin, real, staysIn } from './paths.js';

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function linksIn(modules: string): string[] {
  return entriesOf(modules).flatMap((entry) => {
    const path = join(modules, entry.name);
    if (entry.isSymbolicLink()) return [path];
    return entry.name.startsWith('@') && entry.isDirectory() ? linksIn(path) : [];
  });
}

/** Where the links in the node_modules around `dir` lead, whether or not a plugin may follow them. */
export function linkedPackages(dir: string): string[] {
  return ancestors(dir)
    .flatMap((folder) => linksIn(join(folder, 'node_modules')))
    .flatMap((link) => real(link) ?? []);
}

/** pnpm gives each package of a workspace its own node_modules, with links to its siblings. */
function projectOf(folder: string): string {
  return ancestors(folder).find((above) => existsSync(join(above, 'pnpm-workspace.yaml'))) ?? folder;
}

/** What Node reads to run code in `dir`: the nearest package.json, each node_modules above, and linked packages. */
export function packagesAround(dir: string): string[] {
  const scope = ancestors(dir).find((folder) => isFile(join(folder, 'package.json')));
  const paths =
    scope && real(join(scope, 'package.json')) === join(scope, 'package.json') ? [join(scope, 'package.json')] : [];
  // A set's loop also visits what is added during it: the linked packages, and the folders above them.
  const folders = new Set(ancestors(dir));
  for (const folder of folders) {
    const [modules] = staysIn(folder, join(folder, 'node_modules'));
    if (!modules || real(modules) !== modules) continue;
    paths.push(modules);
    const project = projectOf(folder);
    for (const link of linksIn(modules)) {
      const target = real(link);
      if (!target || target === project || !isWithin(target, project) || isWithin(target, modules)) continue;
      if (!isFile(join(target, 'package.json'))) continue;
      paths.push(link);
      for (const above of ancestors(target)) folders.add(above);
    }
  }
  return paths;
}

let own: string[] | undefined;

/** Outrigger's code and SDKs with the packages that they import, wherever those are installed. */
export function ownPackagePaths(): string[] {
  if (own) return own;
  own = ['package.json', 'dist', 'sdk', 'schemas'].map((name) => join(PACKAGE_ROOT, name));
  const packages = new Set([PACKAGE_ROOT]);
  for (const folder of packages) {
    const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
      const found = ancestors(folder)
        .map((above) => join(above, 'node_modules', name))
        .find((candidate) => existsSync(join(candidate, 'package.json')));
      if (!found) continue;
      own.push(found);
      packages.add(real(found) ?? found);
    }
  }
  return own;
}
