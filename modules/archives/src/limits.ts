// Bounds on work that yields no entry. The host bounds the rest, which it can see.

export const MIB = 1024 * 1024;

export const ASAR_INDEX_BYTES = 64 * MIB;
/** Bounds the heap that the parsed index takes. A real file uses about ten. */
export const ASAR_INDEX_VALUES = 2_000_000;
export const ASAR_PATH_LENGTH = 4096;

/** Padding, folders and damage in a tar, of which gzip can pack a gigabyte into a megabyte. */
export const TAR_OVERHEAD_BYTES = 256 * MIB;
/** What each file adds to that allowance, for its own headers. */
export const TAR_OVERHEAD_PER_FILE = 4096;
