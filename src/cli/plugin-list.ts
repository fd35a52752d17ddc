import type { Command } from 'commander';
import type { Asks } from '../catalog/listing.js';
import type { Surveyed } from '../catalog/survey.js';
import { flagsOf, hostingOptions, modulesOption, withEngineFlags, withPluginFlags } from './plugin-flags.js';
import { byteSize, type Paint, paintFor, plain, printWarning } from './terminal.js';

const OUTCOMES = {
  admitted: ['green', 'would run'],
  unused: ['dim', 'would be unused'],
  skipped: ['yellow', 'would be skipped'],
  failed: ['red', 'cannot run'],
} as const;

export function pluginListCommand(parent: Command): void {
  const command = parent
    .command('list')
    .description('Show each plugin, what it asks for, and whether it would run. None is started')
    .addOption(modulesOption());
  withPluginFlags(withEngineFlags(command))
    .addHelpText('after', '\nExample:\n  outrigger plugin list --modules ./checks --allow-network')
    .action(async () => {
      const flags = await flagsOf(command);
      const { survey } = await import('../catalog/survey.js');
      const { sandbox, warnings, plugins } = await survey(flags.modules ?? [], hostingOptions(flags));
      for (const warning of warnings) printWarning(warning);
      const paint = paintFor(process.stdout);
      process.stdout.write(`${plugins.map((plugin) => describe(plugin, paint)).join('\n')}\nSandbox: ${sandbox}.\n`);
    });
}

function describe({ id, file, listing, status, reason, permissions }: Surveyed, paint: Paint): string {
  const about = listing
    ? ` ${listing.version}, ${listing.protocol} ${listing.kind}, ${listing.bundled ? 'bundled' : file}`
    : '';
  const lines = [paint('bold', plain(id)) + plain(about)];
  if (listing) {
    const asked = inWords(listing.asks);
    const unasked = inWords({ ...permissions, inputs: false }).filter((grant) => !asked.includes(grant));
    if (listing.description) lines.push(paint('dim', plain(listing.description.trim())));
    lines.push(plain(`asks for: ${asked.join(', ') || 'nothing'}`));
    if (unasked.length) lines.push(plain(`is also given: ${unasked.join(', ')}`));
  }
  const [style, outcome] = OUTCOMES[status];
  lines.push(paint(style, outcome) + (reason ? `: ${plain(reason)}` : ''));
  return `${lines.join('\n  ')}\n`;
}

function inWords({ network, secrets = [], read = [], exec, inputs, memory }: Asks): string[] {
  return [
    network && 'the network',
    ...secrets.map((name) => `the secret ${name}`),
    ...read.map((path) => `reading ${path}`),
    exec && 'child processes',
    inputs && 'its inputs as files',
    memory && `${byteSize(memory)} of memory`,
  ].filter((words) => typeof words === 'string');
}
