import { SCHEMA } from '../../protocols/xila/forms.js';
import type { Kind } from '../../protocols/xila/identity.js';
import { UNSUPPORTED_METHOD, xila } from '../../protocols/xila/protocol.js';
import { REPORT_SCHEMA, type Report } from '../../protocols/xila/report-form.js';
import { PROMPTLY } from './limits.js';
import { serveLoopback } from './loopback.js';
import { nameOf, type Variant } from './samples.js';
import { orRefusal, requireNull, type Script } from './script.js';
import { componentSteps } from './xila-components.js';

type Steps = Pick<Script, 'methods' | 'work' | 'close'>;

const LARGE_REPORT = 1000;

const BAD_PARAMS = {
  extractor: { method: 'extract', params: { component: 7 } },
  analyzer: { method: 'analyze', params: { component: 7 } },
  prober: { method: 'probe', params: { target: 7 } },
  detector: { method: 'evaluate', params: { findings: 7, signals: 7 } },
  reporter: { method: 'report', params: { report: 7 } },
} as const;

function resultsOf(variant: Variant): Pick<Report, 'findings' | 'signals'> {
  const path = `${nameOf(variant)}.txt`;
  const findings = Array.from({ length: variant === 'large' ? LARGE_REPORT : 1 }, (_, index) => ({
    id: 'sample',
    severity: 'high' as const,
    title: `A finding in ${path}`,
    locations: [{ path, line: index + 1 }],
    plugin: 'sample',
    fingerprint: index.toString(16).padStart(32, '0'),
  }));
  return { findings, signals: [{ type: 'url', value: 'https://example.com/notes', path }] };
}

function reportOf(variant: Variant): Report {
  const about = { target: nameOf(variant), sandbox: 'off', complete: true, components: 1 };
  const plugins = [{ id: 'sample', version: '1.0.0', protocol: 'xila', status: 'ran' as const }];
  return { schema: REPORT_SCHEMA, ...about, ...resultsOf(variant), runs: [], assessments: [], plugins, problems: [] };
}

function oneMethod(method: string, paramsOf: (variant: Variant) => object): Steps {
  const work: Script['work'] = (conversation, variant, asking) =>
    conversation.ask({ method, params: paramsOf(variant) }, asking);
  return { work, methods: (conversation) => work(conversation, 'plain').then(() => method) };
}

async function proberSteps(): Promise<Steps> {
  const { url, close } = await serveLoopback();
  const work: Script['work'] = (conversation, variant, asking) =>
    orRefusal(
      conversation.ask({ method: 'probe', params: { target: { url: url + nameOf(variant) } } }, asking),
      (code) => code !== xila.errors.unknownMethod && code !== UNSUPPORTED_METHOD,
    );
  const methods: Script['methods'] = async (conversation) =>
    `probe, of a loopback server${(await work(conversation, 'plain')) ? '' : ', answered with an error'}`;
  return { work, methods, close };
}

function stepsOf(kind: Kind, consumes: readonly string[]): Steps | Promise<Steps> {
  if (kind === 'prober') return proberSteps();
  if (kind === 'detector') return oneMethod('evaluate', resultsOf);
  if (kind === 'reporter') return oneMethod('report', (variant) => ({ report: reportOf(variant) }));
  return componentSteps(kind, consumes);
}

export async function xilaScript(kind: Kind, consumes: readonly string[]): Promise<Script> {
  const steps = await stepsOf(kind, consumes);
  const foreign =
    kind === 'detector'
      ? { method: 'report', params: { report: reportOf('plain') } }
      : { method: 'evaluate', params: resultsOf('plain') };
  return {
    ...steps,
    page: 'docs/xila.md',
    greeting: `Answer "initialize" with the manifest's id and "schema": "${SCHEMA}"`,
    foreign: { ...foreign, code: UNSUPPORTED_METHOD },
    badParams: BAD_PARAMS[kind],
    async concurrency(bench) {
      const both = [await bench.ready(), await bench.another()];
      await Promise.all(both.map((conversation) => steps.work(conversation, 'plain')));
      return 'two processes at once';
    },
    concurrencyFix:
      'Keep nothing from one request for the next, and hold no lock: the host runs several processes, and any of them may get any request.',
    async farewell(conversation) {
      await requireNull(conversation, { method: 'shutdown', params: {} }, { timeout: PROMPTLY });
      conversation.line.send([{ method: 'exit', params: {} }]);
    },
    farewellFix: 'Answer "shutdown" with null, and exit with code 0 on the notification "exit".',
  };
}
