/** The transport's default of 10 MiB is below the largest payload. */
export const maxBufferSize = 64 * 1024 * 1024;
