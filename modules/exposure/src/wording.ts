import { NAME_LENGTH, NAMED } from './limits.js';

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The end of a path says more than its start. */
export function shortened(name: string): string {
  return name.length > NAME_LENGTH ? `…${name.slice(-NAME_LENGTH)}` : name;
}

/** The first few, and how many more there are. */
export function listed(names: readonly string[]): string {
  const first = names.slice(0, NAMED).join(', ');
  return names.length > NAMED ? `${first} and ${names.length - NAMED} more` : first;
}
