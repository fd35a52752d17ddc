import { createHash } from 'node:crypto';
import type { Finding, ReportedFinding, Signal } from '../protocols/xila/forms.js';
import type { Problem } from '../protocols/xila/report-form.js';
import { clip } from '../rpc/error.js';
import { BYTES_PER_RESULT, howToRaise, LISTED_PROBLEMS } from './limits.js';
import { sorted } from './order.js';
import { scrubUrl, withoutSecrets, withoutTokens } from './scrub.js';

interface Analysis {
  readonly findings: readonly Finding[];
  readonly signals?: readonly Signal[] | undefined;
}

/** What a scan has found so far, bounded for each plugin. */
export class Results {
  readonly limit: number;
  readonly #secrets = new Map<string, string[]>();
  readonly #findings: ReportedFinding[] = [];
  readonly #baseline: ReadonlySet<string>;
  readonly #baselined: ReportedFinding[] = [];
  readonly #signals = new Map<string, Signal>();
  readonly #problems: Problem[] = [];
  readonly #taken = new Map<string, { count: number; bytes: number; full: boolean }>();
  readonly #problemCounts = new Map<string | undefined, number>();

  constructor(limit: number, baseline: ReadonlySet<string> = new Set()) {
    this.#baseline = baseline;
    this.limit = limit;
  }

  get findingCount(): number {
    return this.#findings.length;
  }

  /** Takes what `plugin` says of the component or target at `path`. */
  add(plugin: string, path: string, { findings, signals = [] }: Analysis): void {
    for (const finding of findings) {
      if (!this.#hasRoom(plugin, finding)) return;
      const given = finding.locations?.length ? finding.locations : [{}];
      const locations = given.map(({ path: own = path, ...place }) => ({ path: own, ...place }));
      const fingerprint = fingerprintOf(plugin, locations[0]?.path ?? path, finding);
      (this.#baseline.has(fingerprint) ? this.#baselined : this.#findings).push({
        ...finding,
        locations,
        plugin,
        fingerprint,
      });
    }
    for (const { type, value, path: own = path } of signals) {
      const signal = { type, value, path: own };
      const key = JSON.stringify(signal);
      if (this.#signals.has(key)) continue;
      if (!this.#hasRoom(plugin, signal)) return;
      this.#signals.set(key, signal);
    }
  }

  problem({ code, message, plugin, path }: Problem): void {
    const count = (this.#problemCounts.get(plugin) ?? 0) + 1;
    this.#problemCounts.set(plugin, count);
    if (count > LISTED_PROBLEMS && path !== undefined) return;
    // A copy, because a slice of a plugin's string would keep the whole of it in memory.
    const problem: Problem = { code, message: structuredClone(clip(message)) };
    if (plugin !== undefined) problem.plugin = plugin;
    if (path !== undefined) problem.path = path;
    this.#problems.push(problem);
  }

  findings(): ReportedFinding[] {
    return byPlace(this.#findings);
  }

  baselined(): ReportedFinding[] {
    return byPlace(this.#baselined);
  }

  /** Keeps secrets that were matched at `path` out of whatever is shown of its signals. */
  conceal(path: string, secrets: readonly string[]): void {
    if (secrets.length) this.#secrets.set(path, [...(this.#secrets.get(path) ?? []), ...secrets]);
  }

  /** A signal's value as a report may have it. */
  shown({ type, value, path = '' }: Signal): string {
    const concealed = withoutSecrets(value, this.#secrets.get(path) ?? []);
    return type === 'url' ? withoutTokens(scrubUrl(concealed)) : concealed;
  }

  /** The signals as they were found, for look-ups only. */
  rawSignals(): Signal[] {
    return inOrder(this.#signals.values());
  }

  signals(): Signal[] {
    const shown = [...this.#signals.values()].map((signal) => ({ ...signal, value: this.shown(signal) }));
    return inOrder(new Map(shown.map((signal) => [JSON.stringify(signal), signal])).values());
  }

  problems(): Problem[] {
    const unlisted = [...this.#problemCounts]
      .filter(([, count]) => count > LISTED_PROBLEMS)
      .map(([plugin, count]) => ({
        code: 'limit',
        message: `${count - LISTED_PROBLEMS} more problems are not listed`,
        plugin,
      }));
    return sorted<Problem>([...this.#problems, ...unlisted], ({ path, plugin, code }) => [path, plugin, code]);
  }

  #hasRoom(plugin: string, result: object): boolean {
    const taken = this.#taken.get(plugin) ?? { count: 0, bytes: 0, full: false };
    this.#taken.set(plugin, taken);
    if (taken.full) return false;
    taken.bytes += JSON.stringify(result).length;
    taken.full = ++taken.count > this.limit || taken.bytes > Math.max(this.limit * BYTES_PER_RESULT, 2 ** 20);
    if (taken.full) {
      const message = `plugin "${plugin}" reported more than is kept, after ${taken.count - 1} results ${howToRaise('results')}`;
      this.problem({ code: 'limit', message, plugin });
    }
    return !taken.full;
  }
}

function byPlace(findings: readonly ReportedFinding[]): ReportedFinding[] {
  return sorted(findings, ({ locations, plugin, id }) => {
    const { path, line = 0, column = 0, offset = 0 } = locations?.[0] ?? {};
    return [path, line, column, offset, plugin, id];
  });
}

function inOrder(signals: Iterable<Signal>): Signal[] {
  return sorted(signals, ({ type, value, path }) => [type, value, path]);
}

/** No line goes into it, so that a finding keeps its fingerprint when the file around it is edited. */
function fingerprintOf(plugin: string, path: string, { id, identity, title, evidence }: Finding): string {
  const parts = [plugin, id, path, identity ?? [title, evidence ?? '']];
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
