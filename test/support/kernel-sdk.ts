import type { PluginOptions } from 'outrigger';
import { contract, type Variant } from '../fixtures/kernel/contract.js';
import { launch } from './kernel.js';

type Options = Partial<PluginOptions<NonNullable<ReturnType<typeof contract>['contract']>>>;

export const CANCEL = { method: '$/cancel', idKey: 'id' };

export const sdkCommand = (variant: Variant = {}): string[] => ['node', 'served.js', JSON.stringify(variant)];

/** A plugin written with `serve`. Both ends get the same `variant` of the protocol. */
export function sdk(options: Options = {}, variant: Variant = {}) {
  return launch(contract(variant), { command: sdkCommand(variant), callbacks: { answer: () => 'yes' }, ...options });
}
