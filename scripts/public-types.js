import { cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const RELATIVE_IMPORT = /(?:from |import\()['"](\.[^'"]+)\.js['"]/g;

/** Copies the declarations that the entry points reach from build/ to dist/types/. */
export function copyPublicTypes() {
  /** @type {{ exports: Record<string, { types?: string }> }} */
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  const files = new Set(Object.values(exports).flatMap(({ types }) => types?.replace('./dist/types/', '') ?? []));
  for (const file of files) {
    cpSync(join('build', file), join('dist/types', file));
    for (const [, imported] of readFileSync(join('build', file), 'utf8').matchAll(RELATIVE_IMPORT))
      files.add(join(dirname(file), `${imported}.d.ts`));
  }
}
