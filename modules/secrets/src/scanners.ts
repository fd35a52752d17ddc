import { rules } from '@secretlint/secretlint-rule-preset-recommend';

export interface Scanner {
  readonly creator: (typeof rules)[number];
  readonly trigger: RegExp;
}

const URL_WITH_PASSWORD = /:\/\/[^:/\s]{1,256}:[^@/\s]{1,256}@/;

/**
 * The preset's rules, each with something that all its useful matches contain. Most files hold no trigger, and
 * then cost one pass. `filter-comments` is left out: a `secretlint-disable` comment does not stop a secret shipping.
 */
const TRIGGERS: Readonly<Record<string, RegExp>> = {
  '1password': /ops_ey/,
  anthropic: /sk-ant-api0/,
  aws: /(?:AKIA|ASIA|A3T[A-Z0-9])[A-Z0-9]{16}|(?:SECRET|[Ss]ecret)_?(?:ACCESS|[Aa]ccess)/,
  basicauth: URL_WITH_PASSWORD,
  'database-connection-string': URL_WITH_PASSWORD,
  databricks: /dapi[A-Fa-f0-9]{32}/,
  docker: /dckr_pat_/,
  figma: /figd_/,
  gcp: /"private_key_id"/,
  github: /gh[pousr]_\w{36}|github_pat_/,
  gitlab: /glpat-/,
  grafana: /glc_[A-Za-z0-9+/]{32}|glsa_/,
  groq: /gsk_[A-Za-z0-9]{52}/,
  'hashicorp-vault': /hv[sbr]\.[\w-]{90}/,
  huggingface: /hf_[A-Za-z]{34}/,
  linear: /lin_api_/,
  notion: /ntn_\d{11}/,
  npm: /npm_\w{36}|_authToken=|:x-oauth-basic@/,
  openai: /T3BlbkFJ/,
  privatekey: /PRIVATE KEY/,
  sendgrid: /SG\.\w{1,64}\.[\w-]/,
  shopify: /shp(?:pa|ca|at|ss)_/,
  slack: /xox[bpaor]-|xapp-|hooks\.slack\.com/,
  vercel: /vc[piark]_[A-Za-z0-9]{20}/,
};

const SCANNERS: readonly Scanner[] = Object.entries(TRIGGERS).map(([name, trigger]) => {
  const creator = rules.find(({ meta }) => meta.id === `@secretlint/secretlint-rule-${name}`);
  if (!creator) throw new Error(`secretlint's preset has no rule named ${name}`);
  return { creator, trigger };
});

export const ANY_TRIGGER = new RegExp([...new Set(SCANNERS.map(({ trigger }) => trigger.source))].join('|'));

export function scannersFor(text: string): Scanner[] {
  return ANY_TRIGGER.test(text) ? SCANNERS.filter(({ trigger }) => trigger.test(text)) : [];
}
