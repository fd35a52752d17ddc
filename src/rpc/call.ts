import type { Schema } from './schema.js';

/** Takes the notifications that arrive during a call. */
export interface Sink {
  /** The size of those that have not been consumed yet. */
  readonly bytes: number;
  push(method: string, params: unknown, bytes: number): void;
  /** Set by the peer, to learn that reading can go on. */
  onConsumed: () => void;
}

/** One request, from the moment it is made until it settles. */
export interface Call {
  readonly method: string;
  readonly params: unknown;
  readonly result: Schema;
  readonly timeout: number;
  /** On the `performance.now()` clock. 0 until the time starts to run. */
  deadline: number;
  readonly signal: AbortSignal | undefined;
  readonly sink: Sink | undefined;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: Error) => void;
}
