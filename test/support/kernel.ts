import { EventEmitter, once } from 'node:events';
import { fileURLToPath } from 'node:url';
import {
  createPlugin,
  type ErrorCode,
  OutriggerError,
  type Plugin,
  type PluginOptions,
  type Protocol,
  type SandboxMode,
} from 'outrigger';
import { expect } from 'vitest';
import { checkLeaks, marker } from './leaks.js';
import { USUAL_SANDBOX } from './sandbox.js';

export const FIXTURES = fileURLToPath(new URL('../fixtures/kernel', import.meta.url));
/** Far beyond a test's own time limit: whatever fails under it did not wait for a timeout. */
export const FOREVER = 3_600_000;
export const MiB = 1024 * 1024;
export const ID = 'subject';
/** The kernel's tests run once under each sandbox: see the projects in the vitest config. */
export const SANDBOX = (process.env.TEST_SANDBOX ?? USUAL_SANDBOX) as SandboxMode;

type Contract = NonNullable<Protocol['contract']>;

/** The lines of a plugin's stderr. */
export class Log {
  readonly lines: string[] = [];
  readonly #events = new EventEmitter().setMaxListeners(0);

  readonly add = (line: string): void => {
    this.lines.push(line);
    this.#events.emit('line');
  };

  async shows(line: string): Promise<void> {
    while (!this.lines.includes(line)) await once(this.#events, 'line');
  }
}

const launched: { close(): Promise<void> }[] = [];

/** Goes at the top of a test file: after each test, closes its plugins and checks that nothing is left. */
export function closeAndCheckLeaks(): void {
  checkLeaks(() => Promise.all(launched.splice(0).map((plugin) => plugin.close())));
}

/** The options of every plugin in the kernel's tests, whichever process hosts it. */
export function pluginOptions<Options extends { readonly command: readonly string[] }>(options: Options) {
  const defaults = {
    id: ID,
    dir: FIXTURES,
    timeout: FOREVER,
    startTimeout: FOREVER,
    idleTimeout: FOREVER,
    sandbox: SANDBOX,
  };
  return { ...defaults, ...options, command: [...options.command, marker()] };
}

export function launch<C extends Contract>(protocol: Protocol<C>, options: NoInfer<PluginOptions<C>>) {
  const log = new Log();
  const plugin: Plugin<C> = createPlugin(protocol, { onLog: log.add, ...pluginOptions(options) });
  launched.push(plugin);
  return Object.assign(plugin, { log });
}

/** Expects a rejection with `code` whose message names the plugin and `cause`, and returns the error. */
export async function fails(work: Promise<unknown>, code: ErrorCode, cause: string | RegExp): Promise<OutriggerError> {
  const error = await work.then(
    () => expect.unreachable('it succeeded'),
    (thrown: OutriggerError) => thrown,
  );
  expect(error).toBeInstanceOf(OutriggerError);
  expect(error.message).toMatch(cause);
  expect(error.message).toContain(`plugin "${ID}"`);
  expect({ code: error.code, plugin: error.plugin }).toEqual({ code, plugin: ID });
  return error;
}
