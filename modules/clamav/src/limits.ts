/** The most that libclamav can scan. */
export const FILE_BYTES = 2 ** 31 - 3;
/** All that one file unpacks to. */
export const UNPACKED_BYTES = 16 * 1024 ** 3;
export const UNPACKED_FILES = 250_000;
/** The threads that Node has for native calls. */
export const CONCURRENT_SCANS = 4;
/** ClamAV's parsers recurse with large buffers on the stack, and koffi would give them 128 KiB. */
export const STACK_BYTES = 8 * 1024 * 1024;
/** ClamAV's last messages, which are kept to explain a database that does not load. */
export const KEPT_MESSAGES = 4;
