import picomatch from 'picomatch';
import { usage } from '../rpc/options.js';

export type Excluded = (path: string) => boolean;

/** As in .gitignore: a pattern with no slash matches a name at any depth, and a folder takes all that is in it. */
export function excluding(patterns: readonly string[]): Excluded {
  const globs = patterns.flatMap((pattern) => {
    const trimmed = pattern.replace(/\/+$/, '');
    const glob = trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') : `**/${trimmed}`;
    if (!trimmed || !glob) throw usage(`the exclude pattern "${pattern}" names nothing`);
    return [glob, `${glob}/**`];
  });
  if (globs.length === 0) return () => false;
  const matches = picomatch(globs, { dot: true, nonegate: true });
  return (path) => matches(path);
}
