import type { Policy } from '../catalog/policy.js';
import type { TraceEvent } from '../host/trace.js';
import type { ScanLimits } from './limits.js';

export interface ScanProgress {
  /** Files and entries of archives so far, and their bytes. */
  readonly components: number;
  readonly bytes: number;
  readonly findings: number;
  /** Symbolic links, which are not followed. */
  readonly links: number;
}

export const NO_PROGRESS: ScanProgress = { components: 0, bytes: 0, findings: 0, links: 0 };

export interface ScanOptions extends Policy {
  /** Folders of plugins that run beside the bundled ones. */
  readonly modules?: readonly string[] | undefined;
  /** Ids of the analyzers, probers, detectors and lookups to run. By default, all. */
  readonly only?: readonly string[] | undefined;
  /** Globs of paths to leave out. */
  readonly exclude?: readonly string[] | undefined;
  /** URLs for probers. */
  readonly targets?: readonly string[] | undefined;
  /** The most processes for each plugin. By default, the number of cores. */
  readonly jobs?: number | undefined;
  /** The path of an earlier JSON report. Its findings go to `baselined`, and not to `findings`. */
  readonly baseline?: string | undefined;
  readonly limits?: Partial<ScanLimits> | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: ScanProgress) => void) | undefined;
  /** Gets what the operator should know, such as that no sandbox works. By default, `process.emitWarning`. */
  readonly onWarning?: ((message: string) => void) | undefined;
  /** Gets every message to and from a plugin, without secrets or bulk content. */
  readonly trace?: ((event: TraceEvent) => void) | undefined;
  /** Gets each line that a plugin writes to stderr. */
  readonly onLog?: ((plugin: string, line: string) => void) | undefined;
}

export type LookupOptions = Omit<Policy, 'rules' | 'clamav'> &
  Pick<ScanOptions, 'modules' | 'signal' | 'onLog' | 'trace' | 'onWarning'>;
