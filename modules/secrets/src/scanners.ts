const URL_WITH_PASSWORD = /(:)\/\/[^:/\s]{1,256}:[^@/\s]{1,256}@/;

/**
 * The preset's rules, each with what its useful matches contain and, in parentheses, a rare character of that.
 * `filter-comments` is left out: a `secretlint-disable` comment does not stop a secret from shipping.
 */
const TRIGGERS: Readonly<Record<string, readonly RegExp[]>> = {
  '1password': [/ops(_)ey/],
  anthropic: [/sk(-)ant-api0/],
  aws: [
    /(A)(?:KIA|SIA|3T[A-Z0-9])[A-Z0-9]{16}/,
    /(?:SECRET|[Ss]ecret)_?(?:ACCESS|[Aa]ccess)_?(K)/,
    /(?:SECRET|[Ss]ecret)_?(?:ACCESS|[Aa]ccess)_?(k)ey/,
  ],
  basicauth: [URL_WITH_PASSWORD],
  'database-connection-string': [URL_WITH_PASSWORD],
  databricks: [/(d)api[A-Fa-f0-9]{32}/],
  docker: [/dckr(_)pat_/],
  figma: [/figd(_)/],
  gcp: [/"private(_)key_id"/],
  github: [/gh[pousr](_)\w{36}/, /github(_)pat_/],
  gitlab: [/glpat(-)/],
  grafana: [/glc(_)[A-Za-z0-9+/]{32}/, /glsa(_)/],
  groq: [/gsk(_)[A-Za-z0-9]{52}/],
  'hashicorp-vault': [/hv[sbr](\.)[\w-]{90}/],
  huggingface: [/hf(_)[A-Za-z]{34}/],
  linear: [/lin(_)api_/],
  notion: [/ntn(_)\d{11}/],
  npm: [/npm(_)\w{36}/, /(_)authToken=/, /(:)x-oauth-basic@/],
  openai: [/(T)3BlbkFJ/],
  privatekey: [/PRIVATE (K)EY/],
  sendgrid: [/SG(\.)\w{1,64}\.[\w-]/],
  shopify: [/shp(?:pa|ca|at|ss)(_)/],
  slack: [/xox[bpaor](-)/, /xapp(-)/, /hooks(\.)slack\.com/],
  vercel: [/vc[piark](_)[A-Za-z0-9]{20}/],
};

/** Matches where any trigger does. It stops only at the rare characters, which makes it three times as fast. */
function anyOf(triggers: readonly RegExp[]): RegExp {
  const branches = new Map<string, string[]>();
  for (const { source } of new Set(triggers)) {
    const [before, rare = '', after] = source.split(/\((\\?.)\)/);
    branches.set(rare, [...(branches.get(rare) ?? []), before ? `(?<=${before}${rare})${after}` : `${after}`]);
  }
  return new RegExp(Array.from(branches, ([rare, rests]) => `${rare}(?:${rests.join('|')})`).join('|'));
}

const SCANNERS = Object.entries(TRIGGERS).map(([name, triggers]) => ({ name, trigger: anyOf(triggers) }));
const ALL_TRIGGERS = Object.values(TRIGGERS).flat();
const ANY_TRIGGER = anyOf(ALL_TRIGGERS);

/** The source of a pattern that matches from the start of any trigger. */
export const TRIGGER_START = ALL_TRIGGERS.map(({ source }) => source).join('|');

/** The names of the rules that may find something in a text. Most texts have none, and cost one pass. */
export function scannersFor(text: string): string[] {
  return ANY_TRIGGER.test(text) ? SCANNERS.filter(({ trigger }) => trigger.test(text)).map(({ name }) => name) : [];
}
