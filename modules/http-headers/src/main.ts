import { serveModule } from 'outrigger/xila';
import { TIMEOUT_MS } from './limits.js';
import { probe } from './probe.js';

serveModule({ probe: ({ url }) => probe(new URL(url), TIMEOUT_MS) });
