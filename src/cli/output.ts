import { accessSync, constants, realpathSync, statSync, writeFileSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { replaceFile } from '../catalog/replace-file.js';
import { systemCause } from '../protocols/text-file.js';
import { OutriggerError } from '../rpc/error.js';
import { usage } from '../rpc/options.js';
import { real } from '../sandbox/paths.js';

/** Refuses a place that cannot be written before the work is done, and not after. */
export function requireWritable(file: string, inputs: readonly (string | undefined)[]): void {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.isFile() && inputs.some((input) => input && real(input) === real(file)))
      throw new Error('it is an input of this run');
    if (stats?.isDirectory()) throw new Error('it is a folder');
    if (!stats && (file === '' || file.endsWith(sep))) throw new Error('it does not name a file');
    if (!stats && !statSync(dirname(file)).isDirectory()) throw new Error(`${dirname(file)} is not a folder`);
    accessSync(stats ? file : dirname(file), constants.W_OK);
    if (stats?.isFile()) accessSync(dirname(realpathSync(file)), constants.W_OK);
  } catch (error) {
    throw usage(`cannot write to ${file}: ${systemCause(error)}`);
  }
}

/** Writes to `file`, which then holds the old content or the new and never a part, or else to stdout. */
export async function writeOutput(content: string | Buffer, file: string | undefined): Promise<void> {
  try {
    if (file === undefined) await writeStdout(content);
    else writeFile(file, content);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EPIPE') return;
    throw new OutriggerError('setup', `cannot write to ${file ?? 'stdout'}: ${systemCause(error)}`);
  }
}

function writeStdout(content: string | Buffer): Promise<void> {
  return new Promise((resolve, reject) =>
    process.stdout.write(content, (error) => (error ? reject(error) : resolve())),
  );
}

function writeFile(file: string, content: string | Buffer): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats && (!stats.isFile() || file.startsWith('/dev/std'))) writeFileSync(file, content);
  else replaceFile(file, content);
}
