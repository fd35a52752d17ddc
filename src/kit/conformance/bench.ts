import type { PluginSpec } from '../../host/options.js';
import { clip, messageOf } from '../../rpc/error.js';
import type { AnyRemote } from '../../rpc/inbox.js';
import { Conversation } from './conversation.js';
import { Flaw, type StrayOutput } from './flaw.js';
import { Line } from './line.js';

/** The processes of one run. One serves check after check, and is replaced only when it is of no further use. */
export class Bench {
  readonly #spec: PluginSpec;
  readonly #signal: AbortSignal | undefined;
  readonly #all: Conversation[] = [];
  /** How many calls one process says that it takes at once. */
  concurrency: number;

  constructor(spec: PluginSpec, signal: AbortSignal | undefined) {
    this.#spec = spec;
    this.#signal = signal;
    this.concurrency = spec.protocol.concurrency;
    signal?.addEventListener('abort', this.#endAll);
  }

  /** The process that `start` made first. */
  get first(): Conversation {
    return this.#all[0] as Conversation;
  }

  get stray(): StrayOutput | undefined {
    return this.#all.find(({ stray }) => stray)?.stray;
  }

  /** A process that is past its handshake. */
  async ready(): Promise<Conversation> {
    return this.#all.find(({ ended }) => !ended) ?? this.another();
  }

  async another(): Promise<Conversation> {
    const conversation = await this.start();
    await this.greet(conversation);
    return conversation;
  }

  async start(): Promise<Conversation> {
    await Promise.all(this.#all.filter(({ ended }) => ended).map(({ line }) => line.close()));
    const conversation = new Conversation(this.#spec, await Line.start(this.#spec));
    this.#all.push(conversation);
    this.#signal?.throwIfAborted();
    return conversation;
  }

  /** Runs the protocol's own handshake, which also compares identities. */
  async greet(conversation: Conversation): Promise<void> {
    const { protocol, settings, startTimeout: timeout } = this.#spec;
    const remote: AnyRemote = {
      call: (method, params) => conversation.ask({ method, params }, { timeout }),
      notify: async (method, params) => conversation.line.send([{ method, params }]),
    };
    try {
      const terms = protocol.handshake ? await protocol.handshake(remote, settings) : undefined;
      this.concurrency = terms?.concurrency ?? this.concurrency;
    } catch (error) {
      const { what } = conversation.line.diagnosis.withoutSecrets({ code: 'protocol', what: clip(messageOf(error)) });
      const flaw = error instanceof Flaw ? error : new Flaw(what);
      conversation.end(flaw);
      throw flaw;
    }
  }

  async close(): Promise<void> {
    this.#signal?.removeEventListener('abort', this.#endAll);
    this.#endAll();
    await Promise.all(this.#all.map(({ line }) => line.close()));
  }

  readonly #endAll = (): void => {
    for (const conversation of this.#all) conversation.end(new Flaw('was stopped'));
  };
}
