import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectModule } from 'outrigger/testing';
import { plugin } from './plugin.js';

test('fails on a critical finding', async () => {
  const module = await connectModule(plugin);
  const finding = { id: 'a', severity: 'critical', title: 'A', plugin: 'other', fingerprint: 'f' } as const;
  const { assessments } = await module.call('evaluate', { findings: [finding], signals: [] });
  assert.equal(assessments[0]?.verdict, 'fail');
});
