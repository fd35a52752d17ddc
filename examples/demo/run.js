// Scans a made-up build with the bundled modules and the example module.
import { spawnSync } from 'node:child_process';
import { makeBuild } from './make-build.js';

const BUILD = 'demo-build';
const FINDINGS = 1;

await makeBuild(BUILD);
const args = ['scan', BUILD, '--modules', 'examples/debug-flags'];
console.log(`$ npx outrigger ${args.join(' ')}\n`);
const { status } = spawnSync(process.execPath, ['dist/cli/main.js', ...args], { stdio: 'inherit' });

if (status === FINDINGS) {
  console.log(`\nThe scan exited with 1, as it should: the secrets in ${BUILD}/ were planted, and are made up.`);
} else {
  console.error(`\nThe scan exited with ${status}, and not with the 1 that the planted secrets call for.`);
  process.exitCode = 1;
}
