import { serveModule } from 'outrigger/xila';
import { summarize } from '../../summarize.js';

serveModule({ analyze: ({ content }) => [{ id: 'summary', severity: 'info', title: summarize(content) }] });
