import { type Command, InvalidArgumentError } from 'commander';

/** For a flag that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function commaSeparated(value: string, earlier: string[] = []): string[] {
  const items = value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
  if (items.length === 0) throw new InvalidArgumentError('Name at least one.');
  return [...earlier, ...items];
}

export function wholeNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('It must be a whole number from 1 up.');
  return Number(value);
}

export interface PluginFlags {
  readonly allowNetwork?: boolean;
  readonly secret?: string[];
  readonly verbose?: boolean;
}

/** The flags of every command that runs plugins. */
export function withPluginFlags(command: Command): Command {
  return command
    .option('--allow-network', 'let plugins that ask for the network use it')
    .option('--secret <name>', 'pass this environment variable to plugins that ask for it (repeatable)', repeated)
    .option('--verbose', "show plugins' logs");
}
