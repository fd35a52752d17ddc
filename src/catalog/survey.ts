import type { Permissions } from '../sandbox/permissions.js';
import { admission, type SandboxInForce } from './admission.js';
import { discover } from './discover.js';
import type { Listing } from './listing.js';
import type { Policy } from './policy.js';

export interface Surveyed {
  readonly id: string;
  readonly file: string;
  /** Absent if its manifest cannot be used. */
  readonly listing?: Listing;
  readonly status: 'admitted' | 'unused' | 'skipped' | 'failed';
  readonly reason?: string;
  readonly permissions?: Permissions;
}

/** Every plugin, and what would become of it under `policy`. None is started. */
export async function survey(
  roots: readonly string[],
  policy: Policy,
): Promise<{ sandbox: SandboxInForce; warnings: string[]; plugins: Surveyed[] }> {
  const { plugins, broken } = discover(roots);
  const { sandbox, warnings, admit } = await admission(policy);
  const all: Surveyed[] = [
    ...plugins.map((listing) => ({ id: listing.id, file: listing.file, listing, ...admit(listing) })),
    ...broken.map(({ id, file, reason }) => ({ id, file, reason, status: 'failed' as const })),
  ];
  return {
    sandbox,
    warnings: warnings(
      plugins,
      all.map(({ id }) => id),
    ),
    plugins: all.sort((a, b) => (a.id < b.id ? -1 : 1)),
  };
}
