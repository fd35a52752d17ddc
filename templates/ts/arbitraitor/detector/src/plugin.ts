import { readFile } from 'node:fs/promises';
import type { Detector } from 'outrigger/arbitraitor';

export const plugin: Detector = {
  maxConcurrentCalls: 4,
  async analyze({ path }) {
    const offset = (await readFile(path)).indexOf('DO NOT SHIP');
    if (offset < 0) return [];
    return [{ id: 'do-not-ship', severity: 'high', title: 'Marked as not for shipping', locations: [{ offset }] }];
  },
};
