import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectExtension } from 'outrigger/testing';
import { plugin } from './plugin.js';

test('gives its text in upper case', async () => {
  const extension = await connectExtension(plugin);
  const { content } = await extension.call('insitu.transform', {
    name: 'my-plugin',
    options: { text: 'hello' },
    location: { path: 'README.md', directory: '' },
  });
  assert.equal(content, 'HELLO');
});
