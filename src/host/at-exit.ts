const pending = new Set<() => void>();

function runAll(): void {
  // Latest first: a process is killed before its folder is removed.
  for (const cleanUp of [...pending].reverse()) cleanUp();
}

/** Runs `cleanUp` if Node exits before the returned function is called. */
export function atExit(cleanUp: () => void): () => void {
  if (pending.size === 0) process.on('exit', runAll);
  pending.add(cleanUp);
  return () => {
    pending.delete(cleanUp);
    if (pending.size === 0) process.off('exit', runAll);
  };
}
