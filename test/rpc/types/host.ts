import { createPlugin } from 'outrigger';
import { configured, greeter } from './contract.js';

const command = ['node'];
const plugin = createPlugin(greeter, { command, callbacks: { age: (name) => name.length } });

(await plugin.call('greet', { name: 'Ada' })) satisfies string;
// @ts-expect-error: no such method
plugin.call('gret', { name: 'Ada' });
// @ts-expect-error: wrong params
plugin.call('greet', { name: 1 });
// @ts-expect-error: wrong result
(await plugin.call('greet', { name: 'Ada' })) satisfies number;
// @ts-expect-error: a callback is not a method
plugin.call('age', 'Ada');

plugin.notify('mood', 'calm');
// @ts-expect-error: wrong params
plugin.notify('mood', 'wild');
// @ts-expect-error: wrong direction
plugin.notify('progress', 1);

for await (const { params } of plugin.stream('greet', { name: 'Ada' })) {
  params satisfies number;
  // @ts-expect-error: wrong item
  params satisfies string;
}

// @ts-expect-error: the callbacks are missing
createPlugin(greeter, { command });
// @ts-expect-error: no such callback
createPlugin(greeter, { command, callbacks: { age: () => 1, height: () => 1 } });
// @ts-expect-error: wrong params
createPlugin(greeter, { command, callbacks: { age: (name: number) => name } });
// @ts-expect-error: wrong result
createPlugin(greeter, { command, callbacks: { age: () => 'old' } });

createPlugin(configured, { command, settings: { key: 'k' } });
// @ts-expect-error: the settings are missing
createPlugin(configured, { command });
// @ts-expect-error: wrong settings
createPlugin(configured, { command, settings: { key: 1 } });
