export type { Artifact, Capabilities, Confidence, Config, Finding, Indicator, Match } from './forms.js';
export { arbitraitor } from './protocol.js';
export { type Detector, type Intelligence, servePlugin } from './serve-plugin.js';
