import assert from 'node:assert/strict';
import { test } from 'node:test';
import { component, connectModule } from 'outrigger/testing';
import { plugin } from './plugin.js';

test('decodes the file', async () => {
  const module = await connectModule(plugin);
  const contents: string[] = [];
  for await (const { params } of module.stream('extract', { component: component('a.b64', 'aGk=') }))
    contents.push(params.content.toString());
  assert.deepEqual(contents, ['hi']);
});
