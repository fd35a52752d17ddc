import type { Severity } from 'outrigger/xila';

export interface Rule {
  readonly id: string;
  readonly severity: Severity;
  readonly title: string;
  readonly remediation: string;
}

function rule(id: string, severity: Severity, title: string, action: string): Rule {
  return { id, severity, title, remediation: `${action}. Then take it out of the build and supply it at run time.` };
}

function token(id: string, title: string, where: string, severity: Severity = 'high'): Rule {
  return rule(id, severity, title, `Revoke it ${where} and issue a new one`);
}

function database(id: string, name: string): Rule {
  return rule(id, 'high', `Password in a ${name} connection string`, "Change the database user's password");
}

export const GOOGLE_KEY = token(
  'gcp-service-account-key',
  'Google Cloud service account key',
  "among the service account's keys",
  'critical',
);
const GITHUB = token('github-token', 'GitHub token', "in GitHub's developer settings");
const NPM = token('npm-token', 'npm registry token', 'at the registry');
const GRAFANA = token('grafana-token', 'Grafana token', "in Grafana's access policies or service accounts");
const VAULT = token('vault-token', 'HashiCorp Vault token', 'in Vault', 'critical');
const VERCEL = token('vercel-token', 'Vercel token', "in Vercel's settings");

/** By secretlint's message id. `AWSAccountID` is absent because an account's number is no secret. */
export const RULES: Readonly<Record<string, Rule>> = {
  ANTHROPIC_API_KEY: token('anthropic-key', 'Anthropic API key', "in Anthropic's console"),
  AWSAccessKeyID: token('aws-access-key-id', 'AWS access key ID', 'in IAM'),
  AWSSecretAccessKey: token('aws-secret-key', 'AWS secret access key', 'in IAM', 'critical'),
  BasicAuth: rule('url-password', 'medium', 'Password in a URL', "Change the account's password"),
  DATABRICKS_PERSONAL_ACCESS_TOKEN: token('databricks-token', 'Databricks token', "in the workspace's user settings"),
  DOCKER_PERSONAL_ACCESS_TOKEN: token('docker-token', 'Docker access token', "in Docker's account settings"),
  FIGMA_PERSONAL_ACCESS_TOKEN: token('figma-token', 'Figma access token', "in Figma's account settings"),
  GITHUB_TOKEN: GITHUB,
  GITLAB_PERSONAL_ACCESS_TOKEN: token('gitlab-token', 'GitLab access token', "in GitLab's user settings"),
  GRAFANA_CLOUD_API_TOKEN: GRAFANA,
  GRAFANA_SERVICE_ACCOUNT_TOKEN: GRAFANA,
  GROQ_API_KEY: token('groq-key', 'Groq API key', "in Groq's console"),
  HASHICORP_VAULT_BATCH_TOKEN: VAULT,
  HASHICORP_VAULT_RECOVERY_TOKEN: VAULT,
  HASHICORP_VAULT_SERVICE_TOKEN: VAULT,
  HUGGINGFACE_USER_ACCESS_TOKEN: token('huggingface-token', 'Hugging Face token', "in Hugging Face's settings"),
  IncomingWebhook: token('slack-webhook', 'Slack webhook URL', "in the Slack app's settings"),
  LINEAR_API_TOKEN: token('linear-key', 'Linear API key', "in Linear's settings"),
  MongoDBConnection: database('mongodb-password', 'MongoDB'),
  MySQLConnection: database('mysql-password', 'MySQL'),
  NOTION_INTEGRATION_TOKEN: token('notion-token', 'Notion integration token', "in the integration's settings"),
  NPM_ACCESS_TOKEN: NPM,
  Npmrc_authToken: NPM,
  OPENAI_TOKEN: token('openai-key', 'OpenAI API key', "in OpenAI's dashboard"),
  OPS_TOKEN: token('1password-token', '1Password service account token', 'in 1Password', 'critical'),
  PackageJSON_xOauthToken: GITHUB,
  PostgreSQLConnection: database('postgres-password', 'PostgreSQL'),
  PrivateKey: rule('private-key', 'critical', 'Private key', 'Make a new key and revoke whatever trusts this one'),
  SENDGRID_KEY: token('sendgrid-key', 'SendGrid API key', "in SendGrid's settings"),
  SHOPIFY_KEY: token('shopify-token', 'Shopify token', "in the Shopify app's settings"),
  SLACK_TOKEN: token('slack-token', 'Slack token', "in the Slack app's settings"),
  VERCEL_AI_GATEWAY_API_KEY: VERCEL,
  VERCEL_APP_ACCESS_TOKEN: VERCEL,
  VERCEL_APP_REFRESH_TOKEN: VERCEL,
  VERCEL_INTEGRATION_TOKEN: VERCEL,
  VERCEL_PERSONAL_ACCESS_TOKEN: VERCEL,
};
