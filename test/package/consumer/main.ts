// Uses every entry point of an installed Outrigger, under the strictest type checks.
import { deepStrictEqual, rejects } from 'node:assert';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type ContractOf, createPlugin, lookup, OutriggerError, type Plugin, type Report, scan, sync } from 'outrigger';
import { arbitraitor, type Intelligence } from 'outrigger/arbitraitor';
import { createExtension, insitu } from 'outrigger/insitu';
import { OutriggerError as PluginError } from 'outrigger/plugin';
import { component, connectExtension, connectModule, connectPlugin } from 'outrigger/testing';
import { type Analyzer, xila } from 'outrigger/xila';
import { doubler } from './contract.js';

deepStrictEqual(
  [xila.name, arbitraitor.name, insitu.name, PluginError],
  ['xila', 'arbitraitor', 'insitu', OutriggerError],
);

export const plugin = createPlugin(doubler, { command: ['node', 'out/plugin.js'] });
const double = (other: Plugin<ContractOf<typeof doubler>>): Promise<number> => other.call('double', { n: 21 });
deepStrictEqual(await double(plugin), 42);
// @ts-expect-error: the params are typed
await rejects(plugin.call('double', { n: '21' }), OutriggerError);
await plugin.close();

const analyzer: Analyzer = { analyze: (file) => [{ id: 'text', severity: 'info', title: file.text() }] };
export const analyzing = await connectModule(analyzer);
const { findings } = await analyzing.call('analyze', { component: component('a.txt', 'words') });
deepStrictEqual(findings[0]?.title, 'words');

const intelligence: Intelligence = { lookup: () => [] };
export const asking = await connectPlugin(intelligence);
deepStrictEqual(await asking.call('lookup', { indicator: { type: 'ip', value: '192.0.2.1' } }), { matches: [] });

export const extending = await connectExtension(createExtension().transform('hello', {}, () => 'Hello'));
const { content } = await extending.call('insitu.transform', {
  name: 'hello',
  location: { path: 'a.md', directory: '.' },
});
deepStrictEqual(content, 'Hello');
await Promise.all([analyzing.close(), asking.close(), extending.close()]);

const report: Report = await scan('../demo-build', { only: ['secrets'] });
deepStrictEqual([report.complete, report.findings.length], [true, 2]);
deepStrictEqual((await lookup('domain', 'db.internal', { feeds: ['feed.txt'] })).matches.length, 1);

mkdirSync('notes');
writeFileSync('notes/insitu.toml', '');
writeFileSync('notes/part.txt', 'included');
writeFileSync('notes/README.md', '<!-- insitu:begin include\npath = "part.txt"\n-->\n<!-- insitu:end -->\n');
await sync('notes');
deepStrictEqual(/included/.test(readFileSync('notes/README.md', 'utf8')), true);
console.log('Every entry point works.');
