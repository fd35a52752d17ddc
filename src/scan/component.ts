import type { ComponentInfo } from '../protocols/xila/forms.js';
import type { Content, Stored } from './content.js';
import { contentType } from './content-type.js';

/** A file of the build or an entry of an archive, as the host holds it. */
export interface Component {
  readonly info: ComponentInfo;
  readonly stored: Stored;
}

export function makeComponent(path: string, content: Content, parent?: ComponentInfo): Component {
  const { size, digest, stored } = content;
  const place = { depth: parent ? parent.depth + 1 : 0, parent_digest: parent?.digest ?? null };
  return { info: { path, size, digest, ...contentType(path, content), ...place }, stored };
}
