import { ENTRY_NAME_LENGTH } from './limits.js';

/** Gives each entry of one archive a name of its own that stays inside it. No file is ever written under one. */
export class EntryNames {
  readonly #uses = new Map<string, number>();

  next(claimed: string): string {
    const name = safeName(claimed);
    let unique = name;
    let uses = this.#uses.get(name) ?? 0;
    // The number goes before the ending, which still tells the type.
    while (this.#uses.has(unique)) unique = name.replace(/(?<=[^/])(?=\.[^./]*$)|$/, `~${++uses}`);
    this.#uses.set(name, uses || 1);
    if (unique !== name) this.#uses.set(unique, 1);
    return unique;
  }
}

export function safeName(claimed: string): string {
  const short = claimed.length > ENTRY_NAME_LENGTH ? `…${claimed.slice(-ENTRY_NAME_LENGTH)}` : claimed;
  const segments = short.split(/[/\\]/).filter((segment) => segment !== '' && segment !== '.');
  return segments.map((segment) => (segment === '..' ? '__' : segment)).join('/') || '_';
}
