import { serveModule } from 'outrigger/xila';
import { repeatedCredentials } from './credentials.js';
import { privateHosts } from './hosts.js';

serveModule({
  // Every verdict is a warning. A `fail` would overrule --fail-on, and no baseline can excuse a signal.
  evaluate: ({ findings, signals }) => [...repeatedCredentials(findings), ...privateHosts(signals)],
});
