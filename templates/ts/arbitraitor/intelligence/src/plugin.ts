import type { Intelligence } from 'outrigger/arbitraitor';

const BLOCKED = new Set(['bad.example']);

export const plugin: Intelligence = {
  accepts: ({ type }) => type === 'domain',
  lookup: ({ type, value }) =>
    BLOCKED.has(value)
      ? [{ indicator_type: type, indicator_value: value, source: 'my-plugin', confidence: 'high' }]
      : [],
};
