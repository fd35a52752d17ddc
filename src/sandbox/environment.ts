import { delimiter } from 'node:path';
import { LaunchError, searchPath } from './executable.js';

const LOCALE = /^(?:LANG|LANGUAGE|LC_[A-Z]+|TZ)$/;
/** Windows programs cannot load system libraries without it. */
const SYSTEM = /^SystemRoot$/i;

/** All that a plugin inherits from the host. */
export function baseEnvironment(temporary: string): Record<string, string> {
  const env: Record<string, string> = { PATH: searchPath().join(delimiter), HOME: temporary, TMPDIR: temporary };
  if (process.platform === 'win32') Object.assign(env, { TEMP: temporary, TMP: temporary });
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && (LOCALE.test(name) || SYSTEM.test(name))) env[name] = value;
  }
  return env;
}

export function secretValues(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    names.map((name) => {
      const value = process.env[name];
      if (value) return [name, value];
      throw new LaunchError('setup', `it is granted the secret ${name}, and that variable is not set`);
    }),
  );
}
