import type { CallOptions, Contract, Notice, Remote, Stream } from '../rpc/contract.js';
import type { Protocol } from '../rpc/protocol.js';
import { createRemote } from '../rpc/remote.js';
import type { Received, Sent } from '../rpc/schema.js';
import { NoticeStream } from '../rpc/stream.js';
import type { FromManifest } from './launch-options.js';
import { type PluginOptions, specify } from './options.js';
import { Pool } from './pool.js';

export interface Plugin<C extends Contract = Contract> extends Remote<C['methods'], C['toPlugin']>, AsyncDisposable {
  /** Makes a call, and yields the notifications that the plugin sends until it answers. */
  stream<M extends keyof C['methods'] & string>(
    method: M,
    params: Sent<C['methods'][M]['params']>,
    options?: CallOptions,
  ): Stream<Notice<C['toHost']>, Received<C['methods'][M]['result']>>;
  /** Stops every process, and resolves when they are gone. It never rejects. */
  close(): Promise<void>;
}

/** A plugin that speaks `protocol`. No process starts until the first call. */
export function createPlugin<C extends Contract>(protocol: Protocol<C>, options: NoInfer<PluginOptions<C>>): Plugin<C> {
  return assemblePlugin(protocol, options);
}

/** The same. `manifest` says that the options come from one. */
export function assemblePlugin<C extends Contract>(
  protocol: Protocol<C>,
  options: NoInfer<PluginOptions<C>>,
  manifest?: FromManifest,
): Plugin<C>;
export function assemblePlugin(protocol: Protocol, options: PluginOptions, manifest?: FromManifest): Plugin {
  const spec = specify(protocol, options, manifest);
  const pool = new Pool(spec);
  const { call, notify } = createRemote(pool, {
    requests: protocol.methods,
    notifications: protocol.notifications.toPlugin,
    timeout: spec.timeout,
    plugin: spec.id,
  });
  const close = (): Promise<void> => pool.close();
  return {
    call,
    notify,
    stream: (method, params, { timeout, signal } = {}) =>
      new NoticeStream({
        plugin: spec.id,
        method,
        notices: protocol.notifications.toHost,
        signal,
        start: (parts) => call(method, params, { timeout, ...parts }),
      }),
    close,
    [Symbol.asyncDispose]: close,
  };
}
