// Set up for the vitest projects that name a sandbox: their tests skip where it does not work.
import { beforeEach } from 'vitest';
import { needsSandbox } from './sandbox.js';

beforeEach((context) => needsSandbox(process.env.TEST_SANDBOX ?? 'auto', context));
