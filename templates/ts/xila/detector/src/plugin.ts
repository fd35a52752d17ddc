import type { Detector } from 'outrigger/xila';

export const plugin: Detector = {
  evaluate({ findings }) {
    const critical = findings.filter(({ severity }) => severity === 'critical').map(({ fingerprint }) => fingerprint);
    if (critical.length === 0) return [{ verdict: 'pass', title: 'No critical finding' }];
    return [{ verdict: 'fail', title: `Critical findings: ${critical.length}`, findings: critical }];
  },
};
