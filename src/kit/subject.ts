import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Admitted, admission, type SandboxInForce } from '../catalog/admission.js';
import { arbitraitorManifests, arbitraitorSpec } from '../catalog/arbitraitor.js';
import { asApplicant, extensionSpec, listExtension } from '../catalog/insitu.js';
import type { Applicant } from '../catalog/listing.js';
import { moduleSpec, xilaManifests } from '../catalog/xila.js';
import type { PluginSpec } from '../host/options.js';
import { TemporaryFolder } from '../host/temporary-folder.js';
import type { Manifest as ArbitraitorManifest } from '../protocols/arbitraitor/manifest.js';
import { MANIFEST_NAME as EXTENSION_MANIFEST } from '../protocols/insitu/identity.js';
import type { Manifest as InsituManifest } from '../protocols/insitu/manifest.js';
import type { Manifest as XilaManifest } from '../protocols/xila/manifest.js';
import { OutriggerError } from '../rpc/error.js';
import { usage } from '../rpc/options.js';
import { real } from '../sandbox/paths.js';
import type { ScanOptions } from '../scan/options.js';

type Described = { readonly id: string; readonly kind: string; readonly spec: PluginSpec } & (
  | { readonly protocol: 'xila'; readonly manifest: XilaManifest }
  | { readonly protocol: 'arbitraitor'; readonly manifest: ArbitraitorManifest }
  | { readonly protocol: 'insitu'; readonly manifest: InsituManifest }
);

/** One plugin, of any protocol, ready to be started outside any job. */
export type Subject = Described & {
  readonly sandbox: SandboxInForce;
  /** A folder that it may read, for files to hand over. */
  readonly inputs: string;
  close(): Promise<void>;
};

const NAMES = [xilaManifests.name, arbitraitorManifests.name, EXTENSION_MANIFEST];

/** Reads the manifest in `place`, and applies the policy to it. `place` may also be the manifest itself. */
export async function loadSubject(place: string, options: ScanOptions): Promise<Subject> {
  const file = NAMES.includes(basename(place)) ? place : NAMES.map((name) => join(place, name)).find(existsSync);
  if (!file || !existsSync(file))
    throw usage(`there is no plugin in ${place}`, `Its folder has one of ${NAMES.join(', ')}.`);
  const { sandbox, admit } = await admission(options);
  const termsFor = (applicant: Applicant): Admitted => {
    const terms = admit(applicant);
    if (terms.status === 'admitted') return terms;
    if (terms.status === 'failed') throw new OutriggerError('sandbox', terms.reason);
    throw usage(`plugin "${applicant.id}" cannot run: ${terms.reason}`);
  };
  const inputs = new TemporaryFolder();
  try {
    return {
      ...describe(file, inputs.path, options, termsFor),
      sandbox,
      inputs: inputs.path,
      close: () => inputs.remove(),
    };
  } catch (error) {
    await inputs.remove();
    throw error;
  }
}

function describe(
  file: string,
  inputs: string,
  options: ScanOptions,
  termsFor: (applicant: Applicant) => Admitted,
): Described {
  const { onLog, trace } = options;
  const watching = (id: string) => ({ onLog: onLog && ((line: string) => onLog(id, line)), trace });
  if (basename(file) === EXTENSION_MANIFEST) {
    const listing = listExtension(dirname(file));
    const { manifest } = listing;
    const read = (): never => {
      throw new Error('there is no project here, so no resource can be read');
    };
    const spec = extensionSpec(listing, termsFor(asApplicant(listing, options)), {
      root: inputs,
      read,
      ...watching(manifest.name),
    });
    return { protocol: 'insitu', id: manifest.name, kind: 'extension', manifest, spec };
  }
  const manifests = basename(file) === xilaManifests.name ? xilaManifests : arbitraitorManifests;
  const listing = manifests.list(file, real(dirname(file)) ?? dirname(file));
  const { id, kind } = listing;
  const opening = { inputs, jobs: 1, ...watching(id) };
  return listing.protocol === 'xila'
    ? { protocol: 'xila', id, kind, manifest: listing.manifest, spec: moduleSpec(listing, termsFor(listing), opening) }
    : {
        protocol: 'arbitraitor',
        id,
        kind,
        manifest: listing.manifest,
        spec: arbitraitorSpec(listing, termsFor(listing), opening),
      };
}
