import { defineProtocol } from 'outrigger/plugin';
import { z } from 'zod';

export const greeter = defineProtocol({
  name: 'greeter',
  version: 1,
  methods: { greet: { params: z.object({ name: z.string() }), result: z.string() } },
  callbacks: { salutation: { params: z.object({}), result: z.string() } },
});
