import { posix } from 'node:path';
import { createExtension } from 'outrigger/insitu';
import { z } from 'zod';
import { brokenLinks } from './links.mjs';

const rows = z.array(z.record(z.string(), z.unknown()));
const commits = z.array(z.object({ summary: z.string(), committed_at: z.string() }));

/**
 * Front matter and commit messages are text, and must not turn into Markdown.
 * @param {unknown} value
 */
const asText = (value) =>
  String(value ?? '')
    .replace(/[\\`*_[\]<>|&]/g, '\\$&')
    .replace(/\s+/g, ' ');

createExtension()
  .renderer(
    'table',
    { value: rows, params: z.object({ link: z.string().optional() }) },
    (value, { link }, { location }) => {
      const [first] = value;
      if (!first) return '_Nothing yet._';
      // With `link`, that column links to the row's `path`, which needs no column of its own.
      const columns = Object.keys(first).filter((column) => !link || column !== 'path');
      const cells = value.map((row) =>
        columns.map((column) => {
          if (column !== link) return asText(row[column]);
          const target = posix.relative(`/${location.directory}`, `/${row.path}`);
          return `[${asText(row[column] ?? row.path)}](${target.replace(/[\s%#?()|<>]/g, escapeInUrl)})`;
        }),
      );
      return [columns.map(asText), columns.map(() => '---'), ...cells]
        .map((row) => `| ${row.join(' | ')} |`)
        .join('\n');
    },
  )
  .transform(
    'recent-changes',
    { params: z.object({ path: z.string(), count: z.int().min(1).max(20).default(5) }) },
    async ({ path, count }, context) => {
      const history = await context.resource(`git://history/${path}`, commits);
      const items = history
        .slice(0, count)
        .map(({ summary, committed_at }) => `- ${committed_at.slice(0, 10)}: ${asText(summary)}`);
      return items.join('\n') || '_No commits yet._';
    },
  )
  .validator('links', async (context) => {
    const files = await context.resource('fs:glob:*', z.array(z.string()));
    const existing = new Set(
      files.flatMap((file) => file.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/'))),
    );
    const diagnostics = [];
    for (const path of files.filter((file) => file.endsWith('.md'))) {
      diagnostics.push(...brokenLinks(path, await context.resource(`fs:file:${path}`, z.string()), existing));
    }
    return diagnostics;
  })
  .serve();

/** @param {string} character */
function escapeInUrl(character) {
  return Buffer.from(character).toString('hex').replace(/../g, '%$&');
}
