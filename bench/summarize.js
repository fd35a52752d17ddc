/**
 * Shows that a payload arrived, at a cost too small to hide that of carrying it: its length and every 4093rd byte.
 *
 * @param {Buffer} bytes
 */
export function summarize(bytes) {
  let hash = 0;
  for (let at = bytes.length - 1; at >= 0; at -= 4093) hash = (Math.imul(hash, 31) + (bytes[at] ?? 0)) | 0;
  return `${bytes.length}:${hash}`;
}
