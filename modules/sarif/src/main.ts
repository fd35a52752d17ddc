import { serveModule } from 'outrigger/xila';
import { logOf } from './log.js';

serveModule({
  report: (report) => ({ media_type: 'application/sarif+json', content: `${JSON.stringify(logOf(report))}\n` }),
});
