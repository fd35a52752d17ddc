import { checkFile } from '../checked-file.js';
import { readTomlFile } from '../toml-file.js';
import * as z from '../zod.js';

export const MANIFEST_NAME = 'manifest.toml';

const manifest = z.object({ plugin: z.object({ id: z.string(), version: z.string(), type: z.string() }) });

/** What a plugin needs to know of its own manifest. The host checks the whole file. */
export type Identity = z.output<typeof manifest>['plugin'];

export const readIdentity = (file: string): Identity => checkFile(readTomlFile(file), manifest).plugin;
