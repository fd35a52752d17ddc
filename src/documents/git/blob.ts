import { entryAt, type Repository } from './repository.js';

/** A file as it was in a revision, or nothing if either is unknown. `path` is from the top of the repository. */
export async function blobAt(
  repository: Repository,
  revision: string,
  path: string,
): Promise<{ oid: string; content: string } | undefined> {
  const tree = await treeOf(repository, revision);
  const entry = tree ? await entryAt(repository.git, tree, path) : undefined;
  if (entry?.type !== 'blob') return undefined;
  return { oid: entry.oid, content: await repository.git.text(['cat-file', 'blob', entry.oid]) };
}

async function treeOf({ git, prefix }: Repository, revision: string): Promise<string | undefined> {
  // A colon selects a folder of the revision, or searches the messages.
  if (/^-|[:\0]/.test(revision)) return undefined;
  // A bare tree could be any folder of the repository, so a project in a subfolder must name a commit.
  const name = prefix ? `${revision.replace(/\^\{tree\}$/, '')}^{commit}` : `${revision}^{tree}`;
  // Git exits with 128 for some unknown names, such as a reflog entry past the end.
  const oid = await git.line(['rev-parse', '--verify', '--quiet', name], { accept: [1, 128] });
  return /^[0-9a-f]+$/.test(oid) ? oid : undefined;
}
