import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { checkLeaks } from '../support/leaks.js';

checkLeaks();

test('a wrong method name, params or result is a compile error at both ends', () => {
  const tsc = ['node_modules/typescript/bin/tsc', '-p', 'test/rpc/types'];
  const { status, stdout, stderr } = spawnSync(process.execPath, tsc, { encoding: 'utf8' });
  expect({ status, output: stdout + stderr }).toEqual({ status: 0, output: '' });
});
