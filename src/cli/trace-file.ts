import { openSync, writeSync } from 'node:fs';
import type { TraceEvent } from '../host/trace.js';
import { usage } from '../rpc/options.js';
import { plain, printWarning } from './terminal.js';

/** Writes each event as a line of JSON, at once, so that a trace is whole up to a crash. */
export function traceTo(file: string): (event: TraceEvent) => void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'w', 0o600);
  } catch (error) {
    throw usage(`cannot write the trace to ${file} (${(error as NodeJS.ErrnoException).code})`);
  }
  return (event) => {
    try {
      if (descriptor !== undefined) writeSync(descriptor, `${plain(JSON.stringify(event))}\n`);
    } catch (error) {
      descriptor = undefined;
      printWarning(`the trace in ${file} ends here (${(error as NodeJS.ErrnoException).code})`);
    }
  };
}
