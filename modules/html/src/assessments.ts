import type { Assessment, Report } from 'outrigger/xila';
import { counted, html, type Markup, prose, section } from './markup.js';

const TONES: Readonly<Record<Assessment['verdict'], string>> = { pass: 'good', warn: 'medium', fail: 'critical' };

export function assessments(report: Report): Markup | undefined {
  if (report.assessments.length === 0) return undefined;
  const listed = new Set(report.findings.map(({ fingerprint }) => fingerprint));
  const items = report.assessments.map(({ verdict, title, rationale, findings = [] }, index) => {
    // It may also cite findings of the baseline, which the page does not list.
    const cited = new Set(findings.filter((fingerprint) => listed.has(fingerprint))).size;
    const button = html`<button type="button" class="cited" value="${String(index)}" aria-describedby="assessment-${String(index)}" hidden>Show ${counted(cited, 'finding')}</button>`;
    return html`<li><span class="badge ${TONES[verdict]}">${verdict}</span>
<div><h3 id="assessment-${String(index)}">${title}</h3>${prose(rationale)}${cited > 0 && button}</div></li>`;
  });
  return section('assessments', 'Assessments', html`<ul class="card">${items}</ul>`);
}
