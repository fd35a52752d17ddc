import { LaunchError } from './executable.js';
import { isWithin, linksOnTheWay, outermost, real } from './paths.js';

/** The part of the file system that a plugin has. No path in it holds a link, or lies within another of its list. */
export interface View {
  readonly read: readonly string[];
  readonly write: readonly string[];
  /** Links outside those paths that lead into them, each with its text. */
  readonly links: ReadonlyMap<string, string>;
  /** Whether everything else seems not to exist. If not, it is there and is refused. */
  readonly hidesRest?: boolean;
}

const EMPTY: View = { read: [], write: [], links: new Map() };

/** Paths that are not there are left out. */
export const viewOf = (read: readonly string[], write: readonly string[] = []): View => widened(EMPTY, read, write);

export function widened(base: View, read: readonly string[], write: readonly string[] = []): View {
  const links = new Map(base.links);
  const resolve = (path: string): string[] => {
    const target = real(path);
    if (target && target !== path) for (const [link, text] of linksOnTheWay(path)) links.set(link, text);
    return target ? [target] : [];
  };
  const writable = outermost([...base.write, ...write.flatMap(resolve)]);
  const view = { read: outermost([...base.read, ...read.flatMap(resolve)], writable), write: writable, links };
  for (const link of links.keys()) if (canRead(view, link)) links.delete(link);
  return view;
}

export function canWrite({ write }: View, path: string): boolean {
  return write.some((folder) => isWithin(path, folder));
}

export function canRead(view: View, path: string): boolean {
  return canWrite(view, path) || view.read.some((folder) => isWithin(path, folder));
}

/** A grant of something that is not there is a mistake, and would otherwise show up as a puzzling failure. */
export function requireGranted(paths: readonly string[]): void {
  const missing = paths.find((path) => !real(path));
  if (missing) throw new LaunchError('setup', `it is granted ${missing}, which does not exist`);
}
