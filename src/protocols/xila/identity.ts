export const MANIFEST_NAME = 'xila-module.yaml';
export const KINDS = ['extractor', 'analyzer', 'prober', 'detector', 'reporter'] as const;

export type Kind = (typeof KINDS)[number];

/** What a module needs to know of its own manifest. The host checks the whole file. */
export interface Identity {
  readonly id: string;
  readonly kind: Kind;
  readonly version: string;
  readonly schema: string;
}

/** A top-level field with one word, bare or quoted, that no indented line continues. */
const PLAIN_FIELD = /^(id|kind|version|schema): +(["']?)(\w[\w.+/-]*)\2(?: +#.*| *)$(?!\n(?: *\n)*[ \t])/gm;
/** The first thing after any comments is a key. Within braces, a value may go on without indentation. */
const BLOCK_START = /^(?:(?: *#.*| *|--- *)\n)*\w+:/;
/** Line breaks to a regular expression, and ordinary characters to YAML. */
const SEPARATOR = /[\u2028\u2029]/;

/** Reads a manifest as most are written, or gives nothing. Loading a YAML parser would add a third to a start. */
export function plainIdentity(text: string): Identity | undefined {
  if (!BLOCK_START.test(text) || SEPARATOR.test(text)) return undefined;
  const fields = Object.fromEntries(Array.from(text.matchAll(PLAIN_FIELD), ([, key, , value]) => [key, value]));
  const { id, kind, version, schema } = fields as Partial<Identity>;
  return id && kind && KINDS.includes(kind) && version && schema ? { id, kind, version, schema } : undefined;
}
