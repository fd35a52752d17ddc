// secretlint's recommended preset, which the secrets module takes its rules from, in one plain loop.
import { readFileSync } from 'node:fs';
import { lintSource } from '@secretlint/core';
import { creator } from '@secretlint/secretlint-rule-preset-recommend';
import { filesUnder } from '../../corpus.js';

// This switches its profiler off, which is quadratic in the number of files.
Object.defineProperty(performance, 'mark', { value: () => undefined });

const config = { rules: [{ id: creator.meta.id, rule: creator }] };
let reports = 0;
for (const filePath of filesUnder(process.argv[2] ?? '.')) {
  const source = {
    content: readFileSync(filePath, 'latin1'),
    filePath,
    ext: '',
    contentType: /** @type {const} */ ('text'),
  };
  reports += (await lintSource({ source, options: { config, noPhysicFilePath: true } })).messages.length;
}
console.log(reports);
