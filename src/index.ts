export { createPlugin, type Plugin } from './host/create-plugin.js';
export type { PluginOptions } from './host/options.js';
export type { CallOptions, Stream } from './rpc/contract.js';
export { type ErrorCode, OutriggerError } from './rpc/error.js';
export type { Limits } from './rpc/limits.js';
export { defineProtocol, type Protocol } from './rpc/protocol.js';
