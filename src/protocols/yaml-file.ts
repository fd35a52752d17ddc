import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { messageOf } from '../rpc/error.js';
import { type KeyPath, MANIFEST_BYTES, type ParsedFile } from './checked-file.js';
import { fileError, readTextFile } from './text-file.js';

/**
 * Reads a manifest in YAML. Every scalar is the text that was written, so `version: 1.0` stays "1.0"; only under
 * `booleanKeys` are true and false booleans. A key with no value counts as absent.
 */
export function readYamlFile(file: string, booleanKeys: readonly string[]): ParsedFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(readTextFile(file, MANIFEST_BYTES), { lineCounter, prettyErrors: false });
  const [error] = document.errors;
  if (error) throw fileError(file, lineCounter.linePos(error.pos[0]).line, `not valid YAML: ${error.message}`);

  let value: unknown;
  try {
    visit(document, {
      Scalar(_, node, ancestors) {
        const { key } = ancestors.at(-1) as { key?: unknown };
        const isFlag = typeof node.value === 'boolean' && isScalar(key) && booleanKeys.includes(String(key.value));
        if (node.value !== null && !isFlag && node.source !== undefined) node.value = node.source;
      },
    });
    value = withoutNulls(document.toJS());
  } catch (cause) {
    throw fileError(file, undefined, `not valid YAML: ${messageOf(cause)}`);
  }
  if (value === undefined) throw fileError(file, undefined, 'the file is empty');
  return { file, value, lineOf: (path) => lineCounter.linePos(offsetOf(document, path)).line };
}

function withoutNulls(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withoutNulls(inner)]));
}

function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair ? pair.key : node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
