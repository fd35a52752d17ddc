import { defineProtocol } from 'outrigger';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { closeAndCheckLeaks, launch } from '../support/kernel.js';

closeAndCheckLeaks();

const signature = { params: z.null(), result: z.null() };
const sound = { name: 'sound', version: 1, methods: { work: signature } };
const usage = (cause: string) => expect.objectContaining({ code: 'usage', message: expect.stringContaining(cause) });

test.each<[string, object]>([
  ['needs a name', { name: '' }],
  ['no framing "xml"', { framing: 'xml' }],
  ['belongs to the default handshake', { methods: { initialize: signature } }],
  ['belongs to the default farewell', { methods: { shutdown: signature } }],
  ['work.result is not a Standard Schema', { methods: { work: { params: z.null() } } }],
  ['no limit "bytes"', { limits: { bytes: 1 } }],
  ['timeout must be a number above 0', { timeout: Number.NaN }],
])('defineProtocol refuses with "%s"', (cause, change) => {
  expect(() => defineProtocol({ ...sound, ...change })).toThrow(usage(cause));
});

test.each<[string, object]>([
  ['command must be a list of strings', { command: ['node', 1] }],
  ['pool must be a number above 0', { pool: 0 }],
  ['idleTimeout must be a number above 0, not "5s"', { idleTimeout: '5s' }],
])('createPlugin refuses with "%s"', (cause, change) => {
  expect(() => launch(defineProtocol(sound), { command: ['node'], ...change })).toThrow(usage(cause));
});
