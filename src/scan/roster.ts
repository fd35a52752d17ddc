import type { Admission } from '../catalog/admission.js';
import { discover } from '../catalog/discover.js';
import type { Listing } from '../catalog/listing.js';
import { openModule } from '../catalog/open.js';
import { suggest } from '../protocols/suggest.js';
import type { Kind } from '../protocols/xila/manifest.js';
import type { PluginStatus } from '../protocols/xila/report-form.js';
import { usage } from '../rpc/options.js';
import { ScanModule } from './module.js';
import type { ScanOptions } from './options.js';
import { sorted } from './order.js';
import type { Results } from './results.js';
import type { Spool } from './spool.js';

/** `only` picks what looks for things. What opens archives or writes reports always stays. */
const ALWAYS: readonly Kind[] = ['extractor', 'reporter'];

/** The plugins of one scan: those that take part, and why the others do not. */
export class Roster {
  readonly #modules: ScanModule[] = [];
  readonly #absent: { status: PluginStatus; kind?: Kind }[] = [];

  constructor(options: ScanOptions, admission: Admission, jobs: number, spool: Spool, results: Results) {
    const { only, onLog, onWarning = (message) => process.emitWarning(message) } = options;
    const { plugins, broken } = discover(options.modules ?? []);
    const ids = [...plugins, ...broken].map(({ id }) => id);
    const unknown = only?.find((id) => !ids.includes(id));
    if (unknown !== undefined) throw usage(`there is no plugin "${unknown}"`, suggest(unknown, ids));
    for (const warning of admission.warnings(ids)) onWarning(warning);

    for (const { id, protocol, reason } of broken) {
      this.#absent.push({ status: { id, version: 'unknown', protocol, status: 'failed', reason } });
      results.problem({ code: 'setup', message: reason, plugin: id });
    }
    for (const listing of plugins) {
      const { id } = listing;
      const terms = admission.admit(listing);
      if (only && !only.includes(id) && !ALWAYS.includes(listing.kind)) {
        this.#leaveOut(listing, { status: 'unused' });
      } else if (terms.status !== 'admitted') {
        this.#leaveOut(listing, terms);
        if (terms.status === 'failed') results.problem({ code: 'sandbox', message: terms.reason, plugin: id });
      } else {
        const inputs = listing.asks.inputs ? spool.newFolder() : undefined;
        const plugin = openModule(listing, terms, { inputs, pool: jobs, onLog: onLog && ((line) => onLog(id, line)) });
        this.#modules.push(new ScanModule(listing, plugin, results, spool, inputs));
      }
    }
  }

  of(kind: Kind): ScanModule[] {
    return this.#modules.filter(({ listing }) => listing.kind === kind);
  }

  /** A sentence for each plugin that cannot run and may be of this kind. A broken manifest could be of any. */
  unable(kind: Kind): { id: string; why: string }[] {
    return this.#absent
      .filter((absent) => (absent.kind ?? kind) === kind && absent.status.status !== 'unused')
      .map(({ status: { id, status, reason } }) => ({
        id,
        why: `"${id}" ${status === 'skipped' ? 'is skipped' : 'cannot be used'}: ${reason}`.replace(/[^.?!]$/, '$&.'),
      }));
  }

  conclude(): PluginStatus[] {
    const statuses = [...this.#modules.map((module) => module.conclude()), ...this.#absent.map(({ status }) => status)];
    return sorted(statuses, ({ id }) => [id]);
  }

  async close(): Promise<void> {
    await Promise.all(this.#modules.map(({ plugin }) => plugin.close()));
  }

  #leaveOut({ id, version, protocol, kind }: Listing, outcome: Pick<PluginStatus, 'status' | 'reason'>): void {
    this.#absent.push({ status: { id, version, protocol, ...outcome }, kind });
  }
}
