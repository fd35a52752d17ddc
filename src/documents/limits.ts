/** A document, a model, or a file that is included or read as a resource. */
export const FILE_BYTES = 16 * 1024 * 1024;

/** Capabilities that wait on one another. An extension can lie in its trace, so the host counts for itself. */
export const CALL_DEPTH = 32;

/** One SQL query, in milliseconds, rows and bytes of result. */
export const QUERY_TIMEOUT = 10_000;
export const QUERY_ROWS = 100_000;
export const QUERY_BYTES = 16 * 1024 * 1024;

/** One run of git, in milliseconds and bytes of output. */
export const GIT_TIMEOUT = 20_000;
export const GIT_BYTES = 64 * 1024 * 1024;
