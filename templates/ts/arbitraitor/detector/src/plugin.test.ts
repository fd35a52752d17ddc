import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { connectPlugin } from 'outrigger/testing';
import { plugin } from './plugin.js';

test('finds the mark at its offset', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'my-plugin-'));
  const path = join(folder, 'a.txt');
  writeFileSync(path, '- DO NOT SHIP');
  const detector = await connectPlugin(plugin);
  const { findings } = await detector.call('analyze', {
    artifact: { digest: '', path, content_type: 'text/plain' },
    options: { depth: 0, parent_digest: null },
  });
  rmSync(folder, { recursive: true });
  assert.deepEqual(findings[0]?.locations, [{ offset: 2 }]);
});
