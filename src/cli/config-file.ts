import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import type { PluginPolicy } from '../catalog/policy.js';
import { checkFile } from '../protocols/checked-file.js';
import { closest } from '../protocols/suggest.js';
import { fileError } from '../protocols/text-file.js';
import { readTomlFile } from '../protocols/toml-file.js';
import { parseDuration } from '../protocols/xila/duration.js';
import { SEVERITIES } from '../protocols/xila/severity.js';
import { SANDBOX_MODES } from '../sandbox/permissions.js';
import { parseSize } from './size.js';

/** A runtime cannot start in less, so a smaller number is a forgotten unit. */
const LEAST_MEMORY = 1024 * 1024;

const word = z.string().min(1, 'must not be empty');
const words = z.array(word);
const count = z.int().min(1, 'must be 1 or more');
const size = (least: number) =>
  z
    .union([z.number(), z.string()], 'must be a size, such as "512M"')
    .transform((value) => parseSize(String(value)))
    .refine((bytes) => bytes >= least, 'must be a size with its unit, such as "512M" or "4G"');

const grants = {
  allow_network: z.boolean().optional(),
  allow_read: words.optional(),
  secret: words.optional(),
  memory: size(LEAST_MEMORY).optional(),
};

/** Every other key of the table is a setting for the plugin itself. */
const pluginTable = z.looseObject({
  ...grants,
  rule_paths: words.optional(),
  timeout_ms: count.optional(),
  timeout: z
    .string()
    .transform(parseDuration)
    .refine((time) => time > 0, 'must be a duration, such as "90s"')
    .optional(),
});

export const configSchema = z.strictObject({
  modules: words.optional(),
  only: words.min(1, 'must name a plugin').optional(),
  exclude: words.optional(),
  target: words.optional(),
  rules: words.optional(),
  clamav: word.optional(),
  feed: words.optional(),
  jobs: count.optional(),
  limit: z
    .strictObject({ depth: count, entries: count, bytes: size(1), ratio: count, results: count })
    .partial()
    .optional(),
  format: word.optional(),
  output: word.optional(),
  fail_on: z.enum([...SEVERITIES, 'never']).optional(),
  ...grants,
  sandbox: z.enum(SANDBOX_MODES).optional(),
  verbose: z.boolean().optional(),
  plugins: z.record(z.string(), pluginTable).optional(),
});

const PATH_KEYS: readonly string[] = ['modules', 'rules', 'clamav', 'feed', 'output', 'allow_read'];

/** The file's options under the names of their flags. Its relative paths start from its own folder. */
export function readConfig(file: string): Record<string, unknown> {
  const parsed = readTomlFile(file);
  const { plugins = {}, ...options } = checkFile(parsed, configSchema);
  const locate = (path: string): string => resolve(dirname(file), path.replace(/^~(?=\/|$)/, homedir));

  const flags = Object.entries(options).map(([key, value]) => {
    const located = PATH_KEYS.includes(key)
      ? Array.isArray(value)
        ? value.map(locate)
        : locate(String(value))
      : value;
    return [key.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase()), located];
  });
  const tables = Object.entries(plugins).map(([id, table]): [string, PluginPolicy] => {
    const {
      allow_network,
      allow_read,
      secret,
      memory,
      timeout_ms,
      timeout = timeout_ms,
      rule_paths,
      ...settings
    } = table;
    for (const key of Object.keys(settings)) {
      const meant = closest(key, Object.keys(pluginTable.shape), 1);
      if (meant)
        throw fileError(
          file,
          parsed.lineOf(['plugins', id, key]),
          `unknown field "plugins.${id}.${key}". Did you mean "${meant}"?`,
        );
    }
    return [
      id,
      {
        allowNetwork: allow_network,
        allowRead: allow_read?.map(locate),
        secrets: secret,
        memory,
        timeout,
        rulePaths: rule_paths?.map(locate),
        settings,
      },
    ];
  });
  return { ...Object.fromEntries(flags), plugins: Object.fromEntries(tables) };
}
