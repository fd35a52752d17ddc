import type { Prober } from 'outrigger/xila';

export const plugin: Prober = {
  async probe({ url }) {
    const { status, body } = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(10_000) });
    await body?.cancel();
    return status < 400 ? [] : [{ id: 'error-status', severity: 'medium', title: `It answers with ${status}` }];
  },
};
