import { messageOf, OutriggerError } from '../rpc/error.js';

/** An error's message with its hint, for places that hold one string. */
export function fullMessage(error: unknown): string {
  const message = messageOf(error);
  const hint = error instanceof OutriggerError ? error.hint : undefined;
  return hint ? `${message.replace(/[^.?!]$/, '$&.')} ${hint}` : message;
}
