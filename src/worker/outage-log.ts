import { causeOf } from './connection.js';
import type { Log } from './log.js';

const MINUTE = 60_000;

/** While the server is away, every attempt fails alike. One line a minute for each cause says enough. */
export function outageLog(log: Log): { onError(error: Error): void; onReady(): void; mute(): void } {
  let muted = false;
  const logged = new Set<string>();
  setInterval(() => logged.clear(), MINUTE).unref();
  return {
    onError(error) {
      const message = causeOf(error);
      if (muted || logged.has(message)) return;
      logged.add(message);
      log('error', 'queue error', { message });
    },
    onReady() {
      logged.clear();
      log('info', 'reconnected');
    },
    mute() {
      muted = true;
    },
  };
}
