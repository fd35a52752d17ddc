import { parse, TomlError } from 'smol-toml';
import { fencedSpans, type Span } from './fences.js';
import { ProjectError } from './project-error.js';

export interface Region {
  readonly id: string;
  readonly transform: string;
  readonly options: Record<string, unknown>;
  /** Of its opening marker. */
  readonly line: number;
  readonly body: Span;
}

export interface Layout {
  readonly regions: readonly Region[];
  /** Lines that start like an opening marker, and are only text because no line break follows the name. */
  readonly nearMisses: readonly number[];
}

const FRONT_MATTER = /^\ufeff?(?:---\r?\n(?:.*?\n)??---[^\S\n]*(?:\n|$))?/s;
const MARKER =
  /<!--\s{0,256}insitu:(?:(end)\s{0,256}-->|begin(?:\s{1,256}([\p{L}\p{N}_.-]{1,256}))?[^\S\n]{0,256}\n|(begin)\b)/gu;

/** Finds a document's regions. Markers in its front matter or in a code fence are text. */
export function layoutOf(text: string): Layout {
  const start = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  const fences = fencedSpans(text, start).reverse();
  const lineAt = lineCounter(text);
  const regions = new Map<string, Region>();
  const nearMisses: number[] = [];
  let open: (Omit<Region, 'body'> & { start: number }) | undefined;

  for (const { 0: marker, 1: end, 2: name, 3: malformed, index } of text.matchAll(MARKER)) {
    while ((fences.at(-1)?.end ?? Infinity) <= index) fences.pop();
    if (index < (open?.start ?? start) || (fences.at(-1)?.start ?? Infinity) <= index) continue;
    const line = lineAt(index);
    if (malformed) {
      if (!open && (index === start || text[index - 1] === '\n')) nearMisses.push(line);
    } else if (!end) {
      if (open)
        throw new ProjectError(
          `this region has no end before the next begins, on line ${line}. Regions do not nest`,
          open.line,
        );
      const headerEnd = text.indexOf('-->', index + marker.length);
      if (headerEnd < 0) throw new ProjectError('the opening marker of this region has no "-->"', line);
      const options = parseOptions(text.slice(index + marker.length, headerEnd), lineAt(index + marker.length));
      const id = String(options.id || `region-${regions.size + 1}`);
      if (regions.has(id))
        throw new ProjectError(`the id "${id}" is already that of the region on line ${regions.get(id)?.line}`, line);
      open = { id, transform: name ?? String(options.kind ?? 'sql'), options, line, start: headerEnd + 3 };
    } else if (open) {
      const { start: bodyStart, ...region } = open;
      regions.set(region.id, { ...region, body: { start: bodyStart, end: index } });
      open = undefined;
    }
  }
  if (open) throw new ProjectError('this region has no "<!-- insitu:end -->" outside a code fence', open.line);
  return { regions: [...regions.values()], nearMisses };
}

/** For offsets that only grow. */
function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let next = text.indexOf('\n');
  return (offset) => {
    for (; next >= 0 && next < offset; next = text.indexOf('\n', next + 1)) line++;
    return line;
  };
}

function parseOptions(header: string, firstLine: number): Record<string, unknown> {
  try {
    // Through JSON, so that dates become text.
    return JSON.parse(JSON.stringify(parse(header.trimEnd())));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace(/^Invalid TOML document: /, '');
    throw new ProjectError(`the options of this region are not valid TOML: ${cause}`, firstLine + error.line - 1);
  }
}

/** `text` with a new body in each region. Every other character stays. */
export function withBodies(
  text: string,
  regions: readonly Region[],
  bodyOf: (region: Region, index: number) => string,
): string {
  const pieces = regions.map(
    (region, index) => text.slice(regions[index - 1]?.body.end ?? 0, region.body.start) + bodyOf(region, index),
  );
  return pieces.join('') + text.slice(regions.at(-1)?.body.end ?? 0);
}

/** A document as its author wrote it, without what was generated. */
export function sourceOf(text: string, regions = layoutOf(text).regions): string {
  return withBodies(text, regions, () => '\n');
}
