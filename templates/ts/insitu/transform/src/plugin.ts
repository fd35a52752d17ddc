import { createExtension } from 'outrigger/insitu';
import { z } from 'zod';

const params = z.object({ text: z.string() });

export const plugin = createExtension().transform('my-plugin', { params }, ({ text }) => text.toUpperCase());
