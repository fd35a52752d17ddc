import type { Finding } from 'outrigger/arbitraitor';
import type { Verdict } from './engine.js';

/** An answer is findings or an error, never both. So a gap fails the call only where it would pass for a clean file. */
export function toFindings({ detections, gaps }: Verdict): Finding[] {
  const unfinished = gaps.length ? `ClamAV did not scan all of the file: ${gaps.join('; ')}` : undefined;
  if (unfinished && detections.length === 0) throw new Error(unfinished);
  return detections.map((name) => ({
    id: name,
    severity: severityOf(name),
    title: `ClamAV detects ${name}`,
    description: unfinished,
  }));
}

function severityOf(name: string): Finding['severity'] {
  if (name.startsWith('PUA.')) return 'medium';
  return name.startsWith('Heuristics.') ? 'high' : 'critical';
}
