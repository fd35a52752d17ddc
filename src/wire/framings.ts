import { contentLength, headers } from './content-length.js';
import { lengthPrefix } from './length-prefix.js';
import { lines } from './lines.js';

export const framings = { 'content-length': contentLength, headers, 'length-prefix': lengthPrefix, lines } as const;

export type FramingName = keyof typeof framings;
