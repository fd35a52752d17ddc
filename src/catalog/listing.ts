import { dirname, join } from 'node:path';
import { type Manifest, readManifest } from '../protocols/xila/manifest.js';
import { PACKAGE_ROOT } from '../sandbox/own-package.js';
import type { Permissions } from '../sandbox/permissions.js';

export const BUNDLED_FOLDER = join(PACKAGE_ROOT, 'modules');

/** What a manifest asks for, whatever its protocol. */
export interface Asks extends Omit<Permissions, 'write'> {
  /** Its inputs as files, in a read-only folder of its own. */
  readonly inputs: boolean;
}

/** A plugin whose manifest has been read. */
export interface Listing {
  readonly protocol: 'xila';
  readonly id: string;
  readonly version: string;
  readonly kind: Manifest['kind'];
  readonly description: string | undefined;
  readonly file: string;
  /** With symbolic links resolved. */
  readonly dir: string;
  /** Installed inside this package. An id proves nothing. */
  readonly bundled: boolean;
  readonly asks: Asks;
  /** The method of its handshake. A failure there means that it cannot start. */
  readonly handshake: string;
  readonly manifest: Manifest;
}

/** A plugin that is never started, because its manifest cannot be used. */
export interface BrokenListing {
  readonly protocol: string;
  /** A best guess. */
  readonly id: string;
  readonly file: string;
  readonly reason: string;
}

export function listXilaModule(file: string, dir: string): Listing {
  const manifest = readManifest(file);
  const { network, secrets, filesystem, exec } = manifest.permissions;
  return {
    protocol: 'xila',
    id: manifest.id,
    version: manifest.version,
    kind: manifest.kind,
    description: manifest.description,
    file,
    dir,
    bundled: dirname(dir) === BUNDLED_FOLDER,
    asks: { network, secrets, inputs: filesystem === 'read-only-input', exec },
    handshake: 'initialize',
    manifest,
  };
}
