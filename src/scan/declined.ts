import { UNSUPPORTED } from '../protocols/arbitraitor/protocol.js';
import { OutriggerError } from '../rpc/error.js';

/** The answer to an Arbitraitor call, or nothing if the plugin declines its input. */
export function unlessDeclined<Result>(call: Promise<Result>): Promise<Result | undefined> {
  return call.catch((error) => {
    if (error instanceof OutriggerError && error.rpcCode === UNSUPPORTED && error.method !== 'init') return undefined;
    throw error;
  });
}
