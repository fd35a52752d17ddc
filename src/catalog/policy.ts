import type { Listing } from './listing.js';

/** What the operator grants to the plugins that ask for it. */
export interface Grants {
  readonly allowNetwork?: boolean | undefined;
  /** Names of environment variables. */
  readonly secrets?: readonly string[] | undefined;
}

export type Decision = { readonly skip: string } | { readonly skip?: undefined; readonly env: Record<string, string> };

/** A plugin runs with all that it asks for, or not at all. A skip's reason names the flag that would lift it. */
export function decide({ asks }: Listing, grants: Grants): Decision {
  const lacks: string[] = [];
  const env: Record<string, string> = {};
  if (asks.network && !grants.allowNetwork) lacks.push('the network (pass --allow-network)');
  for (const name of asks.secrets) {
    const value = process.env[name];
    if (!grants.secrets?.includes(name)) lacks.push(`the secret ${name} (pass --secret ${name})`);
    else if (!value) lacks.push(`the secret ${name} (--secret ${name} was given, but the variable is not set)`);
    else env[name] = value;
  }
  return lacks.length ? { skip: `it asks for ${lacks.join(' and ')}` } : { env };
}
