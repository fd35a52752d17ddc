import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectPlugin } from 'outrigger/testing';
import { plugin } from './plugin.js';

test('matches a blocked domain', async () => {
  const feed = await connectPlugin(plugin);
  const { matches } = await feed.call('lookup', { indicator: { type: 'domain', value: 'bad.example' } });
  assert.equal(matches[0]?.confidence, 'high');
});
