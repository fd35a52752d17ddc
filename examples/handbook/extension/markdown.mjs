import { posix } from 'node:path';

/**
 * Front matter and file names are text, and must not turn into Markdown.
 * @param {unknown} value
 */
export function asText(value) {
  return String(value ?? '')
    .replace(/[\\`*_[\]<>|&]/g, '\\$&')
    .replace(/\s+/g, ' ');
}

/**
 * A link to a file of the project, from a document in `directory`.
 * @param {unknown} label
 * @param {string} path
 * @param {string} directory
 */
export function linkTo(label, path, directory) {
  const target = posix
    .relative(`/${directory}`, `/${path}`)
    .replace(/[\s%#?()|<>]/g, (character) => Buffer.from(character).toString('hex').replace(/../g, '%$&'));
  return `[${asText(label)}](${target})`;
}
