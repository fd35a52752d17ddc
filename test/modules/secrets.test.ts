import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { createPlugin } from 'outrigger';
import { Base64 } from 'outrigger/plugin';
import { type ComponentInfo, type Finding, xila } from 'outrigger/xila';
import { afterAll, describe, expect, test } from 'vitest';
import { SAMPLES } from '../support/secrets.js';

const dir = fileURLToPath(new URL('../../modules/secrets', import.meta.url));
const settings = { id: 'secrets', host: { name: 'test', version: '0' } };
const plugin = createPlugin(xila, { command: ['node', 'dist/main.js'], dir, settings });
afterAll(() => plugin.close());

function describeBytes(bytes: Buffer, info: Partial<ComponentInfo> = {}): ComponentInfo {
  const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
  const text = { path: 'a.txt', media_type: 'text/plain', tags: ['text'] };
  return { ...text, size: bytes.length, digest, depth: 0, parent_digest: null, ...info };
}

async function analyze(content: string | Buffer, info?: Partial<ComponentInfo>): Promise<Finding[]> {
  const bytes = Buffer.from(content);
  const component = { ...describeBytes(bytes, info), content: new Base64(bytes) };
  return (await plugin.call('analyze', { component })).findings;
}

describe('rules', () => {
  test('the samples cover every message of the preset', () => {
    const messages = rules.flatMap((rule) => Object.keys(rule.messages));
    const sampled = new Set(SAMPLES.map(({ message }) => message));
    expect(messages.filter((message) => !sampled.has(message))).toEqual([
      'AWSAccountID',
      'PrivateKeyP12',
      'IGNORE_MESSAGE',
    ]);
  });

  test.each(SAMPLES)('$message is found as $id, in its place and masked', async ({ id, secret, text, path }) => {
    const findings = await analyze(text, { path });
    const offset = text.indexOf(secret);
    expect(findings).toMatchObject([
      { id, locations: [{ line: 1, column: offset + 1, offset, length: secret.length }] },
    ]);
    expect(findings[0]?.severity).toMatch(id === 'url-password' ? /medium/ : /high|critical/);
    const pieces = secret.replace(/-----.+?-----|https:.+services|github_pat_/g, '').match(/.{5}/g) ?? [];
    expect(pieces.filter((piece) => JSON.stringify(findings).includes(piece))).toEqual([]);
  });
});
