import { checkFile } from '../checked-file.js';
import { readTomlFile } from '../toml-file.js';
import * as z from '../zod.js';

export const MANIFEST_NAME = 'insitu-extension.toml';

const manifest = z.object({ name: z.string(), version: z.string() });

/** What an extension needs to know of its own manifest. The host checks the whole file. */
export const readIdentity = (file: string): z.output<typeof manifest> => checkFile(readTomlFile(file), manifest);
