import { servePlugin } from 'outrigger/arbitraitor';
import type { Feed } from './feed.js';
import { loadFeeds } from './load.js';
import { keysOf, TYPES } from './normalise.js';

let feeds: Feed[] = [];

servePlugin({
  // A scan asks about many indicators, and each would otherwise wait for a round trip of its own.
  maxConcurrentCalls: 64,
  init({ rule_paths }) {
    feeds = loadFeeds(rule_paths);
  },
  accepts: ({ type }) => TYPES.includes(type),
  lookup(indicator) {
    const keys = keysOf(indicator);
    return feeds.flatMap((feed) => feed.matches(keys));
  },
});
