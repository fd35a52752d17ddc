/** The credentials that get an assessment each. The others share one. */
export const CREDENTIALS_APART = 3;
/** The files or hosts that a rationale names. */
export const NAMED = 5;
/** The characters of one such name. */
export const NAME_LENGTH = 200;
/** The fingerprints in one assessment. */
export const FINGERPRINTS = 1000;
