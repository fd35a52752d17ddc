// The public API with its defaults: both ends validate with Zod, and every call has a timeout.
import { fileURLToPath } from 'node:url';
import { createPlugin } from 'outrigger';
import { Base64 } from 'outrigger/plugin';
import { xila } from 'outrigger/xila';
import { echo } from './contract.js';

const dir = fileURLToPath(new URL('../..', import.meta.url));
const COMPONENT = {
  path: 'payload.bin',
  digest: `sha256:${'0'.repeat(64)}`,
  media_type: 'application/octet-stream',
  tags: [],
  depth: 0,
  parent_digest: null,
};

/** @type {import('../../peer.js').Peer} */
export const outrigger = {
  name: 'outrigger',
  echo() {
    const plugin = createPlugin(echo, { command: [process.execPath, 'peers/outrigger/echo.js'], dir });
    return { call: (greeting) => plugin.call('echo', greeting), close: plugin.close };
  },
  bytes() {
    const settings = { id: 'bench', host: { name: 'bench', version: '0.1.0' } };
    const plugin = createPlugin(xila, { command: [process.execPath, 'peers/outrigger/analyzer.js'], dir, settings });
    return {
      async call(bytes) {
        const component = { ...COMPONENT, size: bytes.length, content: new Base64(bytes) };
        const { findings } = await plugin.call('analyze', { component });
        return findings[0]?.title ?? '';
      },
      close: plugin.close,
    };
  },
};
