// @anthropic-ai/sandbox-runtime as a library, with no network and nothing writable. Its one-time set-up is not timed.
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { ANSWER, firstAnswer } from '../bare/host.js';

/** Throws where bubblewrap, socat or ripgrep is missing. */
export async function openSandboxRuntime() {
  await SandboxManager.initialize({
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
  });
  return {
    async sample() {
      const began = performance.now();
      const { argv } = await SandboxManager.wrapWithSandboxArgv(`exec '${process.execPath}' '${ANSWER}'`);
      return firstAnswer(argv, began).finally(() => SandboxManager.cleanupAfterCommand());
    },
    close: () => SandboxManager.reset(),
  };
}
