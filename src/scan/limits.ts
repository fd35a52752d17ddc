import { suggest } from '../protocols/suggest.js';
import { positive, usage } from '../rpc/options.js';

const MIB = 1024 * 1024;

/** Bounds on what one file of the build may unpack to, and on what one plugin may report. */
export interface ScanLimits {
  /** Archives inside archives. */
  readonly depth: number;
  /** Entries, those of nested archives included. */
  readonly entries: number;
  /** Unpacked bytes, those of nested archives included. */
  readonly bytes: number;
  /** Unpacked bytes for each byte of the file, once they pass `RATIO_FLOOR`. */
  readonly ratio: number;
  /** Findings and signals from one plugin. */
  readonly results: number;
}

export const DEFAULT_SCAN_LIMITS: ScanLimits = {
  depth: 10,
  entries: 250_000,
  bytes: 16 * 1024 * MIB,
  ratio: 200,
  results: 250_000,
};

export function scanLimits(changes: Partial<ScanLimits> = {}): ScanLimits {
  const limits = { ...DEFAULT_SCAN_LIMITS };
  for (const [name, value] of Object.entries(changes)) {
    if (!Object.hasOwn(limits, name)) throw usage(`there is no limit "${name}"`, suggest(name, Object.keys(limits)));
    if (value !== undefined) limits[name as keyof ScanLimits] = positive(`the limit "${name}"`, value);
  }
  return limits;
}

/** Ends the message of a problem that a limit caused. */
export function howToRaise(limit: keyof ScanLimits): string {
  return `(--limit ${limit}=N raises the limit)`;
}

/** Small files of zeros compress a thousandfold and harm nobody. */
export const RATIO_FLOOR = 256 * MIB;
/** The JSON of a plugin's results, on average for each result allowed. */
export const BYTES_PER_RESULT = 512;
/** Components, and their bytes, that are being analyzed at once. */
export const COMPONENTS_IN_FLIGHT = 128;
export const BYTES_IN_FLIGHT = 32 * MIB;
/** Problems listed for one plugin, or for the scan itself. */
export const LISTED_PROBLEMS = 10_000;
/** Timeouts after which a plugin is given no more work. */
export const TIMEOUTS = 5;
/** Matched secrets that are remembered for one component, so as to keep them out of signals, and the size of each. */
export const MASKED_PER_COMPONENT = 1000;
export const MASKED_BYTES = 1024;
export const BASELINE_BYTES = 256 * MIB;
export const ENTRY_NAME_LENGTH = 1024;
