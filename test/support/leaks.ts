import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, vi } from 'vitest';

/** The kernel removes a killed process a moment after the signal, and sends no event for one that is not a child. */
const PATIENCE = { timeout: 15_000, interval: 10 };

let current = '';

/** A word that is unique to the running test. Put it on the command line of each process to be watched. */
export function marker(): string {
  if (!current) throw new Error('call checkLeaks() at the top of the test file');
  return current;
}

function orNothing(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

/** The live processes that bear this test's marker, as the host sees them. A zombie has no command line. */
export function processes(): { pid: number; command: string[] }[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({
      pid: Number(pid),
      command: orNothing(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8')).split('\0'),
    }))
    .filter(({ command }) => command.some((word) => word.includes(marker())));
}

export function noProcesses(): Promise<void> {
  return vi.waitFor(() => expect(processes(), 'processes left').toEqual([]), PATIENCE);
}

/** Node opens /dev/null and its event descriptors on first use, and keeps them. */
function descriptors(): string[] {
  return readdirSync('/proc/self/fd')
    .map((number) => orNothing(() => readlinkSync(`/proc/self/fd/${number}`)))
    .filter((target) => target && target !== '/dev/null' && !target.startsWith('anon_inode:'));
}

/**
 * Gives each test of the file its own TMPDIR, and fails one that leaves a process, descriptor or temporary file
 * after `finish` has run.
 */
export function checkLeaks(finish: () => unknown = () => {}): void {
  const outer = tmpdir();
  let folder: string;
  let before: Set<string>;

  beforeEach(() => {
    current = `marker-${randomUUID()}`;
    folder = mkdtempSync(join(outer, 'leaks-'));
    process.env.TMPDIR = folder;
    before = new Set(descriptors());
  });

  afterEach(async () => {
    try {
      await finish();
      expect(readdirSync(folder), 'temporary files left').toEqual([]);
      await noProcesses();
      const opened = (): string[] => descriptors().filter((target) => !before.has(target));
      await vi.waitFor(() => expect(opened(), 'descriptors left').toEqual([]), PATIENCE);
    } finally {
      process.env.TMPDIR = outer;
      rmSync(folder, { recursive: true, force: true });
      for (const { pid } of processes()) orNothing(() => String(process.kill(pid, 'SIGKILL')));
    }
  });
}
