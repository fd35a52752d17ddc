import { serveModule } from 'outrigger/xila';
import { analyze } from './analyze.js';

serveModule({
  // The entries of an archive come as components of their own.
  accepts: ({ size, tags }) => size > 0 && !tags.includes('archive'),
  analyze,
});
