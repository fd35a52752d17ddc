import type { EngineInputs } from '../catalog/engines.js';
import type { Policy } from '../catalog/policy.js';
import type { TraceEvent } from '../host/trace.js';
import type { Diagnostic } from '../protocols/insitu/forms.js';

export interface SyncOptions extends Omit<Policy, keyof EngineInputs> {
  /** Writes nothing, and reports each document that would change as an error with the code `stale`. */
  readonly check?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Gets every message to and from a plugin, without secrets or bulk content. */
  readonly trace?: ((event: TraceEvent) => void) | undefined;
  /** Gets each line that an extension writes to stderr. */
  readonly onLog?: ((plugin: string, line: string) => void) | undefined;
}

export interface SyncReport {
  /** Documents, and the regions in them. */
  readonly scanned: number;
  readonly materializations: number;
  /** The documents that were written, or with `check` would be. None after an error. */
  readonly changed: string[];
  readonly diagnostics: Diagnostic[];
  readonly elapsed_ms: number;
}
