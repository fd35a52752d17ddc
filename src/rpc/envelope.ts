export type Id = number | string;

export interface RpcFailure {
  readonly code: number;
  readonly message: string;
  readonly data?: unknown;
}

/** A request or, without an id, a notification. */
export interface Request {
  readonly id?: Id | null;
  readonly method: string;
  readonly params?: unknown;
}

export interface Response {
  readonly id: Id | null;
  readonly method?: undefined;
  readonly result?: unknown;
  readonly error?: unknown;
}

const isId = (id: unknown): boolean => typeof id === 'number' || typeof id === 'string' || id === null;

/** Says why `value` is no JSON-RPC 2.0 message, or nothing if it is one. */
export function envelopeFlaw(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null) return 'it is not an object';
  if (Array.isArray(value)) return 'it is an array, and batches are not supported';
  const { jsonrpc, id, method } = value as Record<string, unknown>;
  if (jsonrpc !== '2.0') return 'it lacks "jsonrpc": "2.0"';
  if (method === undefined) return isId(id) ? undefined : 'it has neither a method nor an id';
  if (typeof method !== 'string') return 'its method is not a string';
  return id === undefined || isId(id) ? undefined : 'its id is neither a number nor a string';
}

/** Says why `response` answers nothing, or nothing if it does. Many libraries put a null beside the real member. */
export function responseFlaw({ result, error }: Response): string | undefined {
  if (error === undefined || error === null) return result === undefined ? 'neither a result nor an error' : undefined;
  if (result !== undefined && result !== null) return 'both a result and an error';
  const { code, message } = error as Record<string, unknown>;
  return Number.isInteger(code) && typeof message === 'string' ? undefined : 'an error that lacks a code or a message';
}
