import type { Extractor } from 'outrigger/xila';

export const plugin: Extractor = {
  supports: ({ path }) => path.endsWith('.b64'),
  *extract(component) {
    yield { path: 'decoded', content: Buffer.from(component.text(), 'base64') };
  },
};
