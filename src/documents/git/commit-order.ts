export interface Dated {
  readonly oid: string;
  readonly seconds: number;
}

/**
 * Yields the newest commit first. Insitu's order among commits of the same second, which every rebase makes, is
 * that of a binary heap filled in git's own order, so a stable sort would give other histories.
 */
export function* newestFirst(commits: readonly Dated[]): Generator<Dated> {
  const heap: Dated[] = [];
  const time = (index: number): number => heap[index]?.seconds ?? -Infinity;
  const swap = (a: number, b: number): void => {
    [heap[a], heap[b]] = [heap[b] as Dated, heap[a] as Dated];
  };
  for (const commit of commits) {
    for (let at = heap.push(commit) - 1; at > 0 && time(at) > time((at - 1) >> 1); at = (at - 1) >> 1) {
      swap(at, (at - 1) >> 1);
    }
  }
  while (heap.length > 0) {
    swap(0, heap.length - 1);
    yield heap.pop() as Dated;
    for (let at = 0; ; ) {
      const child = 2 * at + (time(2 * at + 2) > time(2 * at + 1) ? 2 : 1);
      if (time(child) <= time(at)) break;
      swap(at, child);
      at = child;
    }
  }
}
