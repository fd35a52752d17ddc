/**
 * @template Input, Output
 * @typedef {object} Connection One running child.
 * @property {(input: Input) => Promise<Output>} call
 * @property {() => Promise<unknown>} close
 */

/**
 * A way to talk to a child, and the jobs that it can do. To add one, list it in calls.js.
 *
 * @typedef {object} Peer
 * @property {string} name
 * @property {() => Connection<Greeting, Greeting>} [echo] Returns a small object.
 * @property {() => Connection<Buffer, string>} [bytes] Hands the child bytes, and returns their `summarize`.
 */

/** @typedef {{ n: number, text: string }} Greeting */

export {};
