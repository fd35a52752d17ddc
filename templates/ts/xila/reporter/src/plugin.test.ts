import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectModule } from 'outrigger/testing';
import { plugin } from './plugin.js';

test('writes a line for each finding', async () => {
  const module = await connectModule(plugin);
  const finding = { id: 'a', severity: 'critical', title: 'A', plugin: 'other', fingerprint: 'f' } as const;
  const { content } = await module.call('report', {
    report: {
      schema: 'outrigger/report/v1',
      target: 'dist',
      sandbox: 'off',
      complete: true,
      components: 1,
      findings: [finding],
      signals: [],
      runs: [],
      assessments: [],
      plugins: [],
      problems: [],
    },
  });
  assert.deepEqual(JSON.parse(content.toString()), finding);
});
