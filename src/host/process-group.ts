import { spawnSync } from 'node:child_process';

/** Signals the group that `leader` started, and says whether any of it was there. 0 only asks. */
export function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  if (process.platform === 'win32') {
    return (
      signal !== 0 && spawnSync('taskkill', ['/pid', String(leader), '/t', '/f'], { stdio: 'ignore' }).status === 0
    );
  }
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}
