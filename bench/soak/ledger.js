/** @typedef {Map<string, number>} Counts */

/** @param {Counts} counts @param {string} key */
export function count(counts, key) {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** What happened in a run. It holds only counts, so that it does not grow the heap that is being watched. */
export class Ledger {
  /** For each protocol, "answered" or an error's code. @type {Record<string, Counts>} */
  outcomes = {};
  /** @type {Counts} */
  faults = new Map();
  /** @type {Counts} */
  traffic = new Map();
  /** Each check that failed, with its first example. @type {Map<string, string>} */
  flaws = new Map();

  /** @param {string} protocol @param {string} outcome */
  settled(protocol, outcome) {
    this.outcomes[protocol] ??= new Map();
    count(this.outcomes[protocol], outcome);
  }

  /** @param {string} check @param {unknown} example */
  flaw(check, example) {
    if (!this.flaws.has(check)) this.flaws.set(check, String(example).slice(0, 500));
  }
}
