import { defineProtocol } from 'outrigger/plugin';
import { z } from 'zod';

export const doubler = defineProtocol({
  name: 'doubler',
  version: 1,
  methods: { double: { params: z.object({ n: z.number() }), result: z.number() } },
});
