/** The most that is read of a settings file, a key or a keystore. */
export const HEAD_BYTES = 4 * 1024 * 1024;
/** The bytes that are searched at a time. A multiple of four, so that base64 splits between its groups. */
export const WINDOW_BYTES = 1024 * 1024;
/** Kept from one window for the next, so that an edge hides no match. */
export const MARGIN_LENGTH = 64 * 1024;
