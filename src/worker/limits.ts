/** Seconds for which a finished job and its report are kept, if nobody collects them. */
export const KEPT_SECONDS = 3600;
/** Workers that one job may take with it before it is given up. */
export const LOST_WORKERS = 3;
/** Seconds of silence after which a worker's job goes to another. */
export const DEFAULT_LEASE = 30;
/** Seconds that a submitter bears with no worker, or with a server that has gone. */
export const DEFAULT_WAIT = 30;
/** Milliseconds for the first connection, and between later attempts. */
export const CONNECT_TIMEOUT = 10_000;
export const RECONNECT_DELAY = 500;
/** Milliseconds between a worker's signs of life, and for which each counts. */
export const HEARTBEAT = 1000;
export const HEARTBEAT_LIFE = 5000;
