import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { getHeapSnapshot } from 'node:v8';
import { countProcesses } from './processes.js';

/** @typedef {{ processes: number, descriptors: number, files: number, heap: number }} Footprint */

/** What grown hash tables may add after the warm-up. Over 100,000 calls, it is under 3 bytes for each. */
const HEAP_SLACK = 256 * 1024;
const PATIENCE = 20_000;

/** The bytes of live data, buffers too. `heapUsed` would also count what V8 compiles and notes as functions get hot. */
export async function heapInUse() {
  /** @type {{ snapshot: { meta: { node_fields: string[], node_types: [string[]] } }, nodes: number[] }} */
  const { snapshot, nodes } = JSON.parse(await text(getHeapSnapshot()));
  const fields = snapshot.meta.node_fields;
  const [type, size] = [fields.indexOf('type'), fields.indexOf('self_size')];
  const ofV8 = ['code', 'hidden'].map((name) => snapshot.meta.node_types[0].indexOf(name));
  let bytes = 0;
  for (let at = 0; at < nodes.length; at += fields.length) {
    if (!ofV8.includes(nodes[at + type] ?? 0)) bytes += nodes[at + size] ?? 0;
  }
  return bytes;
}

/**
 * What this process holds once its idle plugins have stopped. No event says that, so it is polled.
 * @param {string} folder The temporary folder, whose path is also on each plugin's command line.
 * @returns {Promise<Footprint>}
 */
export async function footprintAtRest(folder) {
  const due = performance.now() + PATIENCE;
  while ((countProcesses(folder) || readdirSync(folder).length) && performance.now() < due) await delay(50);
  const heap = await heapInUse();
  const descriptors = readdirSync('/proc/self/fd').length;
  return { processes: countProcesses(folder), descriptors, files: readdirSync(folder).length, heap };
}

/** @param {Footprint} before @param {Footprint} after @param {import('./ledger.js').Ledger} ledger */
export function requireFlat(before, after, ledger) {
  if (after.processes) ledger.flaw('processes were left', after.processes);
  if (after.files) ledger.flaw('temporary files were left', after.files);
  if (after.descriptors > before.descriptors)
    ledger.flaw('descriptors were left', after.descriptors - before.descriptors);
  requireFlatHeap(before.heap, after.heap, ledger);
}

/** @param {number} before @param {number} after @param {import('./ledger.js').Ledger} ledger */
export function requireFlatHeap(before, after, ledger) {
  if (after > before + HEAP_SLACK) ledger.flaw('the heap grew', `by ${after - before} bytes`);
}
