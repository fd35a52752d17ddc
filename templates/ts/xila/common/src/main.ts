import { serveModule } from 'outrigger/xila';
import { plugin } from './plugin.js';

serveModule(plugin);
