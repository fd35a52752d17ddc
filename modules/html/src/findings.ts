import type { Report } from 'outrigger/xila';
import { html, type Markup, section } from './markup.js';
import { countsBySeverity } from './severities.js';

/** The filters, and the list that the page's script fills. */
export function findings(report: Report): Markup {
  if (report.findings.length === 0) {
    const none = html`No ${report.baselined?.length ? 'new ' : ''}findings${!report.complete && ' in what was examined'}.`;
    return section('findings', 'Findings', html`<p class="card empty">${none}</p>`);
  }
  const boxes = countsBySeverity(report).map(
    ({ severity, count }) =>
      count > 0 && html`<label><input type="checkbox" name="severity" value="${severity}" checked> ${severity}</label>`,
  );
  const plugins = [...new Set(report.findings.map(({ plugin }) => plugin))].sort();
  // A viewer's own policy may block the script, and <noscript> would not show then.
  const body = html`<p id="blocked" class="notice">Listing the findings needs JavaScript. If this viewer blocks it, download the file and open it in a browser.</p>
<form id="filters" role="search" autocomplete="off" hidden>
<div class="field wide"><label for="text">Search</label><input id="text" type="search" placeholder="Any text" spellcheck="false"></div>
<div class="field"><label for="plugin">Plugin</label><select id="plugin"><option value="">All plugins</option>${plugins.map((id) => html`<option value="${id}">${id}</option>`)}</select></div>
<fieldset><legend>Severity</legend>${boxes}</fieldset>
<button type="button" id="clear">Clear filters</button>
</form>
<p id="count" class="muted" role="status" tabindex="-1"></p>
<ol id="list" class="card"></ol>
<button type="button" id="more" hidden></button>`;
  return section('findings', 'Findings', body);
}
