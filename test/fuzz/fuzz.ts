// Each property tries a fixed set of inputs. With FUZZ_SECONDS it tries new ones for that long, from FUZZ_SEED on.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';

const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
const SEED = Number(process.env.FUZZ_SEED ?? (SECONDS ? Date.now() % 2 ** 30 : 1));
/** Below this share of accepted inputs, a generator tests little more than the parser's first check. */
const LEAST_ACCEPTED = 0.1;

/** `check` throws at a fault, and says whether the parser accepted the input. */
export function fuzz<Input>(
  name: string,
  inputs: fc.Arbitrary<Input>,
  check: (input: Input) => boolean | Promise<boolean>,
  numRuns = 300,
): void {
  test(name, { timeout: (SECONDS + 60) * 1000 }, async () => {
    const end = performance.now() + SECONDS * 1000;
    let tried = 0;
    let accepted = 0;
    const property = fc.asyncProperty(inputs, async (input) => {
      tried++;
      if (await check(input)) accepted++;
    });
    let seed = SEED;
    do {
      await fc.assert(property, { seed: seed++, numRuns });
      await nextTurn();
    } while (performance.now() < end);
    expect(accepted / tried).toBeGreaterThan(LEAST_ACCEPTED);
    const peak = Math.round(process.resourceUsage().maxRSS / 1024);
    if (SECONDS) process.stderr.write(`${name}: ${tried} inputs, ${accepted} accepted, seed ${SEED}, ${peak} MiB\n`);
  });
}

/** What `parse` gives, or the error of its own class that it throws. Any other error is a fault. */
export function outcome<Value, Refusal>(
  parse: () => Value,
  own: new (...args: never[]) => Refusal,
): { value?: Value; error?: Refusal } {
  try {
    return { value: parse() };
  } catch (error) {
    if (error instanceof own) return { error };
    throw error;
  }
}

/** A function that saves a file in one folder, and gives its path. */
export function scratch(): (name: string, content: string | Buffer) => string {
  const root = mkdtempSync(join(tmpdir(), 'fuzz-'));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return (name, content) => {
    writeFileSync(join(root, name), content);
    return join(root, name);
  };
}
