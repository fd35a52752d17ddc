// Makes a small build with the usual mistakes in it. Its secrets are made up.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { ZipFile } from 'yazl';

/** @type {(seed: string, length: number) => string} */
const madeUp = (seed, length) => createHash('sha512').update(seed).digest('base64').replace(/\W/g, '').slice(0, length);

/** @param {Record<string, string | Buffer>} files */
function zip(files) {
  const archive = new ZipFile();
  for (const [name, content] of Object.entries(files)) archive.addBuffer(Buffer.from(content), name);
  archive.end();
  return buffer(archive.outputStream);
}

/** @param {Record<string, string | Buffer>} files */
async function tarGz(files) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  archive.finalize();
  return gzipSync(await buffer(archive));
}

/** @param {string} folder */
export async function makeBuild(folder) {
  const jar = await zip({
    'META-INF/MANIFEST.MF': 'Manifest-Version: 1.0\n',
    'application.properties': `server.port=8080\ngithub.token=ghp_${madeUp('github', 36)}\n`,
  });
  const files = {
    'index.html': '<!doctype html>\n<script src="app.js"></script>\n',
    'app.js': `const database = 'postgres:${'//'}shop:${madeUp('database', 20)}@db.internal:5432/shop';\n`,
    'settings.json': '{\n  "theme": "dark",\n  "debug": true\n}\n',
    'server.tar.gz': await tarGz({ 'services.zip': await zip({ 'lib/billing.jar': jar }), VERSION: '1.4.0\n' }),
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
}
