import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const ROOT = new URL('../../', import.meta.url);

test('the package exports these names, and whatever it exports is supported for good', async () => {
  const { exports } = JSON.parse(readFileSync(new URL('package.json', ROOT), 'utf8'));
  const found = {};
  for (const [entry, { types, default: code }] of Object.entries(exports)) {
    if (!code) continue;
    const values = Object.keys(await import(new URL(code, ROOT).href)).sort();
    const declared = [...readFileSync(new URL(types, ROOT), 'utf8').matchAll(/export (?:type )?\{([^}]*)\}/g)]
      .flatMap(([, names]) => names.split(','))
      .map((name) => name.trim().split(' ').at(-1));
    found[entry] = { values, types: declared.filter((name) => name && !values.includes(name)).sort() };
  }
  expect(found).toMatchSnapshot();
});
