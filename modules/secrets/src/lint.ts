import { lintSource } from '@secretlint/core';
import { rules as preset } from '@secretlint/secretlint-rule-preset-recommend';

type Creator = (typeof preset)[number];

// secretlint's profiler keeps every mark and searches them all for each new one, which is quadratic over a scan.
// Every installed copy of it marks through this one object.
Object.defineProperty(performance, 'mark', { value: () => undefined });

export interface Match {
  readonly messageId: string;
  /** What the rule matched: the secret, or a URL or PEM block that holds it. */
  readonly text: string;
  readonly index: number;
}

/** Without this, the preset looks for no AWS access key ids. */
const OPTIONS = { enableIDScanRule: true };

/** Runs secretlint's rules over a text. The npm rule looks at how `path` ends; none opens it. */
export async function lint(content: string, path: string, scanners: readonly string[]): Promise<Match[]> {
  const matches: Match[] = [];
  const rules = scanners.map(creatorOf).map((creator) => ({
    id: creator.meta.id,
    options: OPTIONS,
    rule: reportingTo(matches, creator, content),
  }));
  // The GCP rule goes by `ext`. As `.json` it reads the content whatever the name; as `.p12` it would open `path`.
  const source = { content, filePath: path, ext: '.json', contentType: 'text' } as const;
  await lintSource({ source, options: { config: { rules }, noPhysicFilePath: true } });
  return matches;
}

function creatorOf(name: string): Creator {
  const creator = preset.find(({ meta }) => meta.id === `@secretlint/secretlint-rule-${name}`);
  if (!creator) throw new Error(`secretlint's preset has no rule named ${name}`);
  return creator;
}

/** Takes a rule's reports before the core does, since the core compares each with every other. */
function reportingTo(matches: Match[], creator: Creator, content: string): Creator {
  return {
    ...creator,
    create: (context, options) =>
      creator.create(
        {
          ...context,
          report({ message: { messageId, data }, range: [start] }) {
            // Some rules give a range that starts before the value and ends inside it.
            const text = String(Object.values(data ?? {})[0]);
            matches.push({ messageId, text, index: content.indexOf(text, start) });
          },
        },
        options,
      ),
  };
}
