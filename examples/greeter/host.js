import { fileURLToPath } from 'node:url';
import { createPlugin } from 'outrigger';
import { greeter } from './contract.js';

const plugin = createPlugin(greeter, {
  command: ['node', 'plugin.js'],
  dir: fileURLToPath(new URL('.', import.meta.url)),
  callbacks: { salutation: () => 'Hello' },
});
console.log(await plugin.call('greet', { name: 'world' }, { timeout: 5000 }));
await plugin.close();
