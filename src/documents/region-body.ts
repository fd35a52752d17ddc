import { ProjectError } from './project-error.js';
import { layoutOf } from './regions.js';

const OPENING = '<!-- insitu:begin x\n-->';
const CLOSING = '<!-- insitu:end -->';

/** Whether `body` leaves a region around it whole: it neither closes it, opens another, nor hides its end. */
export function fitsInRegion(body: string): boolean {
  try {
    return layoutOf(OPENING + body + CLOSING).regions[0]?.body.end === OPENING.length + body.length;
  } catch {
    return false;
  }
}

/** The body of a region with this content, in the line ending of the document's first line. */
export function regionBody(content: string, document: string): string {
  let end = content.length;
  while (end > 0 && /\p{White_Space}/u.test(content[end - 1] as string)) end--;
  // Through UTF-8, as it will be in the file: half a surrogate pair would otherwise look stale for ever.
  const trimmed = Buffer.from(content.slice(0, end)).toString();
  const body = (trimmed ? `\n\n${trimmed}\n\n` : '\n\n').replaceAll('\r\n', '\n');
  if (body.includes('\0')) throw new ProjectError('its content holds a NUL character');
  if (!fitsInRegion(body)) {
    throw new ProjectError(
      'its content would break the region: it has an insitu marker outside a code fence, or a fence that is not closed',
    );
  }
  return document[document.indexOf('\n') - 1] === '\r' ? body.replaceAll('\n', '\r\n') : body;
}
