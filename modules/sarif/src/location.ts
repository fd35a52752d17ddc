import type { Location } from 'outrigger/xila';
import { INTO_ARCHIVE, isUrl, uriOf } from './uri.js';

/** Whether the URI names something other than the place itself, whose lines then mean nothing there. */
function isIndirect(path: string): boolean {
  return isUrl(path) || path.includes(INTO_ARCHIVE);
}

export function locationOf({ path = '', line, column }: Location, base: string): object {
  const direct = line !== undefined && !isIndirect(path);
  const [startLine, startColumn] = direct ? [line, column ?? 1] : [1, 1];
  // A location's length is in bytes and may span lines, so only the first character is marked.
  const endColumn = direct && column ? column + 1 : 1;
  const region = { startLine, startColumn, endLine: startLine, endColumn };
  return { physicalLocation: { artifactLocation: { uri: uriOf(path, base) }, region } };
}

/** What the URI and the region cannot say. */
export function placeInWords({ path = '', line, offset }: Location): string | undefined {
  const byte = line === undefined && offset !== undefined ? `byte ${offset}` : undefined;
  if (!isIndirect(path)) return byte && `At ${byte}`;
  const position = line === undefined ? byte : `line ${line}`;
  return `${isUrl(path) ? 'At' : 'In'} ${path}${position ? `, ${position}` : ''}`;
}
