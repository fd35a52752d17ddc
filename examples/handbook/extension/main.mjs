import { createExtension } from 'outrigger/insitu';
import { z } from 'zod';
import { brokenLinks } from './links.mjs';
import { asText, linkTo } from './markdown.mjs';

const rows = z.array(z.record(z.string(), z.unknown()));
const paths = z.array(z.string());
const commits = z.array(z.object({ committed_at: z.string() }));

const extension = createExtension();

// With `link`, that column links to the row's `path`, which then needs no column of its own.
const table = { value: rows, params: z.object({ link: z.string().optional() }) };
extension.renderer('table', table, (value, { link }, { location }) => {
  const [first] = value;
  if (!first) return '_Nothing yet._';
  const columns = Object.keys(first).filter((column) => !link || column !== 'path');
  const cells = value.map((row) =>
    columns.map((column) =>
      column === link ? linkTo(row[column] ?? row.path, String(row.path), location.directory) : asText(row[column]),
    ),
  );
  return [columns.map(asText), columns.map(() => '---'), ...cells].map((row) => `| ${row.join(' | ')} |`).join('\n');
});

const recent = { params: z.object({ files: z.string(), count: z.int().min(1).default(5) }) };
extension.transform('recent-changes', recent, async ({ files, count }, context) => {
  const changes = [];
  for (const path of await context.resource(`fs:glob:${files}`, paths)) {
    // A history has the last commit of each version. The first is HEAD, which would go stale with every commit.
    const [, before] = await context.resource(`git://history/${path}`, commits);
    if (before) changes.push({ path, since: before.committed_at });
  }
  const items = changes
    .sort((a, b) => Date.parse(b.since) - Date.parse(a.since))
    .slice(0, count)
    .map(({ path, since }) => `- ${linkTo(path, path, context.location.directory)}, since ${since.slice(0, 10)}`);
  return items.join('\n') || '_None yet._';
});

extension.validator('links', async (context) => {
  const files = await context.resource('fs:glob:*', paths);
  const existing = new Set(
    files.flatMap((file) => file.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/'))),
  );
  const diagnostics = [];
  for (const path of files.filter((file) => file.endsWith('.md'))) {
    diagnostics.push(...brokenLinks(path, await context.resource(`fs:file:${path}`, z.string()), existing));
  }
  return diagnostics;
});

extension.serve();
