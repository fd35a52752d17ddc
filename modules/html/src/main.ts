import { serveModule } from 'outrigger/xila';
import { page } from './page.js';

serveModule({
  report: (report) => ({ media_type: 'text/html; charset=utf-8', content: page(report) }),
});
