import { OutriggerError } from './error.js';
import { DEFAULT_LIMITS, type Limits } from './limits.js';

export function usage(message: string, hint?: string): OutriggerError {
  return new OutriggerError('usage', message, { hint });
}

/** Returns `value` if it is a number above zero. Infinity is one. */
export function positive(name: string, value: number): number {
  if (typeof value === 'number' && value > 0) return value;
  throw usage(`${name} must be a number above 0, not ${typeof value === 'string' ? `"${value}"` : value}`);
}

export function withLimits(base: Limits, changes: Partial<Limits> = {}): Limits {
  const limits = { ...base };
  for (const [name, value] of Object.entries(changes) as [keyof Limits, number | undefined][]) {
    if (!Object.hasOwn(DEFAULT_LIMITS, name)) {
      throw usage(`there is no limit "${name}"`, `The limits are ${Object.keys(DEFAULT_LIMITS).join(', ')}.`);
    }
    if (value !== undefined) limits[name] = name === 'restarts' && value === 0 ? 0 : positive(`limits.${name}`, value);
  }
  return limits;
}
