export { createExtension } from './create-extension.js';
export type { Context, Extension } from './extension.js';
export type { DiagnosticInput as Diagnostic, Location } from './forms.js';
export { type ExtensionSettings, insitu } from './protocol.js';
