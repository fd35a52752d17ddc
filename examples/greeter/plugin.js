import { serve } from 'outrigger/plugin';
import { greeter } from './contract.js';

serve(greeter, {
  greet: async ({ name }, host) => `${await host.call('salutation', {})}, ${name}`,
});
