import type { Report } from 'outrigger/xila';
import { alertsOf } from './alerts.js';
import { invocationOf } from './invocation.js';
import { resultsOf } from './results.js';
import { baseFolder } from './uri.js';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

export function logOf(report: Report): object {
  const alerts = alertsOf(report);
  const { results, rules } = resultsOf(alerts, baseFolder(report));
  const run = {
    tool: { driver: { name: 'Outrigger', rules } },
    invocations: [invocationOf(report, results.length, alerts.length)],
    columnKind: 'utf16CodeUnits',
    results,
  };
  return { $schema: SCHEMA, version: '2.1.0', runs: [run] };
}
