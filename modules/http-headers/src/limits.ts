/** For all the requests about one target. It is below the manifest's, so that the message can name the cause. */
export const TIMEOUT_MS = 15_000;
export const REDIRECTS = 5;
/** Node's own 16 KiB is too little for a long policy and a few cookies. */
export const HEADER_BYTES = 128 * 1024;
export const COOKIE_NAME_LENGTH = 80;
/** 180 days. */
export const HSTS_SECONDS = 15_552_000;
