import { defineProtocol } from 'outrigger/plugin';
import { z } from 'zod';

const greeting = z.object({ n: z.number(), text: z.string() });

export const echo = defineProtocol({
  name: 'echo',
  version: 1,
  methods: { echo: { params: greeting, result: greeting } },
});
