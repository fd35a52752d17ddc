import type { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { messageOf, OutriggerError } from '../rpc/error.js';
import { usage } from '../rpc/options.js';
import type { Address } from './address.js';
import { CONNECT_TIMEOUT, RECONNECT_DELAY } from './limits.js';

export const QUEUE = 'outrigger';
/** Exists while any worker lives. */
export const WORKERS_KEY = 'outrigger:workers';
/** An answer has a key of its own, which expires. BullMQ would keep a copy of a job's result in its log of events. */
export const answerKey = (id: string): string => `outrigger:answer:${id}`;

export interface Connection {
  readonly bullmq: typeof import('bullmq');
  /** While the server is away, its commands wait. */
  readonly redis: Redis;
  readonly queue: Queue;
  close(): void;
}

async function loadLibraries() {
  try {
    const [bullmq, { Redis }] = await Promise.all([import('bullmq'), import('ioredis')]);
    return { bullmq, Redis };
  } catch (error) {
    if (!/MODULE_NOT_FOUND/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
    const hint = 'Install them where Outrigger is installed: npm install bullmq@6 ioredis';
    throw usage('a queue needs the packages bullmq and ioredis', hint);
  }
}

/** Throws if the server cannot be used now. Later it reconnects for as long as it takes, and tells `onError`. */
export async function connect({ shown, connection }: Address, onError: (error: Error) => void): Promise<Connection> {
  const { bullmq, Redis } = await loadLibraries();
  const redis = new Redis({
    ...connection,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_DELAY,
    disconnectTimeout: 0,
  });
  const failure = await new Promise<Error | undefined>((resolve) => {
    setTimeout(resolve, CONNECT_TIMEOUT, new Error(`no answer within ${CONNECT_TIMEOUT / 1000} s`)).unref();
    redis
      .on('error', resolve)
      .ping()
      .then(() => resolve(undefined), resolve);
  });
  if (failure) {
    redis.disconnect();
    throw unusable(shown, failure);
  }
  const queue = new bullmq.Queue(QUEUE, { connection: redis }).on('error', onError);
  return { bullmq, redis, queue, close: () => redis.disconnect() };
}

/** A name with several addresses fails with an error for each, and no message of its own. */
export const causeOf = (error: Error): string => messageOf(error instanceof AggregateError ? error.errors[0] : error);

export function unusable(shown: string, error: Error): OutriggerError {
  const cause = causeOf(error);
  const hint = /NOAUTH|WRONGPASS/.test(cause)
    ? 'Check the user and password in the URL.'
    : 'Check that Redis or Valkey is running there, and can be reached from here.';
  return new OutriggerError('setup', `cannot use the queue at ${shown}: ${cause}`, { hint });
}
