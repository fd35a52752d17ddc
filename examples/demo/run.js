// Scans a made-up build with the bundled modules and the example module.
import { spawnSync } from 'node:child_process';
import { makeBuild } from './make-build.js';

const BUILD = 'demo-build';
const CLI = 'dist/lib/cli.js';
const FINDINGS = 1;

await makeBuild(BUILD);
const args = ['scan', BUILD, '--modules', 'examples/debug-flags'];
if (spawnSync(process.execPath, [CLI, 'doctor']).status !== 0) {
  console.log(
    'No sandbox works here (see "npx outrigger doctor"), so the demo runs its own plugins with --sandbox off.\n',
  );
  args.push('--sandbox', 'off');
}
console.log(`$ npx outrigger ${args.join(' ')}\n`);
const { status } = spawnSync(process.execPath, [CLI, ...args], { stdio: 'inherit' });

if (status === FINDINGS) {
  console.log(`\nThe scan exited with 1, as it should: the secrets in ${BUILD}/ were planted, and are made up.`);
} else {
  console.error(`\nThe scan exited with ${status}, and not with the 1 that the planted secrets call for.`);
  process.exitCode = 1;
}
