import { ProjectError } from '../project-error.js';
import { tokens } from './tokens.js';

export type Parameter = null | boolean | number | bigint | string;

function parameter(name: string, value: unknown): Parameter {
  // SQLite would be given only the text before the NUL, and the low 64 bits of the integer.
  if (typeof value === 'string' && value.includes('\0')) throw new ProjectError(`the parameter ${name} has a NUL`);
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) !== value) {
    throw new ProjectError(`the parameter ${name} does not fit in 64 bits`);
  }
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value === 'boolean' || value === null) return value;
  throw new ProjectError(`the parameter ${name} must be a string, a number, a boolean or null`);
}

/** The value of each parameter that `sql` uses, under its spelling there. Values that it does not use are ignored. */
export function bind(sql: string, values: Readonly<Record<string, unknown>>): Record<string, Parameter> {
  const bound: Record<string, Parameter> = {};
  for (const { text } of tokens(sql)) {
    if (/^(?:\?|#.)/.test(text)) throw new ProjectError('a parameter must have a name, such as :status');
    if (!/^[:@$]./.test(text)) continue;
    const key = text.slice(1);
    if (!Object.hasOwn(values, key)) throw new ProjectError(`missing SQL parameter: ${text}`);
    bound[text] = parameter(text, values[key]);
  }
  return bound;
}
