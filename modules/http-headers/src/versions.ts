import type { Finding } from 'outrigger/xila';
import type { Reply } from './request.js';
import { found } from './rules.js';

const HEADERS = ['Server', 'X-Powered-By', 'X-AspNet-Version', 'X-AspNetMvc-Version', 'X-Generator'];
const VERSION = /(?:[a-z][\w-]{0,40}[/ (]v?)?\d{1,9}(?:\.\d{1,9}){1,4}/i;

export function checkVersions({ headers }: Reply): Finding[] {
  return HEADERS.flatMap((name) => {
    const version = VERSION.exec(headers[name.toLowerCase()]?.join() ?? '')?.[0];
    return version ? [found('version-disclosed', { identity: name, evidence: `${name}: ${version}` })] : [];
  });
}
