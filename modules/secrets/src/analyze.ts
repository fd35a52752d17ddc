import type { Component, Finding } from 'outrigger/xila';
import { layoutOf } from './layout.js';
import { googleKeystore } from './pkcs12.js';
import { secretsIn } from './search.js';
import { Tally } from './tally.js';
import { windowsOf } from './windows.js';

export async function analyze(component: Component): Promise<Finding[]> {
  const layout = layoutOf(component);
  const tally = new Tally();
  for (const window of windowsOf(component, layout)) {
    for (const secret of await secretsIn(window, component.path)) tally.add(secret);
  }
  const keystore = layout.encoding === 'binary' && (await googleKeystore(component));
  if (keystore) tally.add(keystore);
  return tally.findings(component, layout);
}
