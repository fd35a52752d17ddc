import { createHash } from 'node:crypto';

/** @typedef {ReturnType<typeof seeded>} Random */

/** Choices that depend on `seed` alone. @param {string} seed */
export function seeded(seed) {
  let drawn = 0;
  /** @param {number} bound */
  const below = (bound) => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() % bound;
  return {
    below,
    /** @param {number} odds */
    oneIn: (odds) => below(odds) === 0,
    /**
     * Deals each item once before any comes again, so that a short run meets them all.
     * @template Item @param {readonly Item[]} items @returns {() => Item}
     */
    deck(items) {
      /** @type {Item[]} */
      const left = [];
      return () => {
        if (left.length === 0) left.push(...items);
        return /** @type {Item} */ (left.splice(below(left.length), 1)[0]);
      };
    },
  };
}
