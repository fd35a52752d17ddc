/** The bytes of a feed that are read at a time. */
export const CHUNK_BYTES = 64 * 1024;
export const LINE_LENGTH = 1024 * 1024;
/** Far above any real name. Punycode takes quadratic time. */
export const HOST_LENGTH = 1024;

// These keep an answer small.
export const TAGS_PER_MATCH = 16;
export const TAG_LENGTH = 64;
