import { serve } from 'outrigger/plugin';
import { greeter } from './contract.js';

serve(greeter, {
  async greet({ name }, host) {
    (await host.call('age', name)) satisfies number;
    // @ts-expect-error: no such callback
    host.call('height', name);
    // @ts-expect-error: wrong params
    host.call('age', 1);
    // @ts-expect-error: wrong result
    (await host.call('age', name)) satisfies string;
    host.notify('progress', 1);
    // @ts-expect-error: wrong params
    host.notify('progress', 'half');
    return name;
  },
  mood: (mood) => mood satisfies 'calm',
});

// @ts-expect-error: a handler is missing
serve(greeter, {});
// @ts-expect-error: no such method
serve(greeter, { greet: () => '', gret: () => '' });
// @ts-expect-error: wrong params
serve(greeter, { greet: ({ title }) => title });
// @ts-expect-error: wrong result
serve(greeter, { greet: async () => 1 });
