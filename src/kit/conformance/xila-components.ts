import { entry } from '../../protocols/xila/forms.js';
import { MODULE_PANICKED } from '../../protocols/xila/protocol.js';
import type { Request } from '../../rpc/envelope.js';
import { describeIssues } from '../../rpc/schema.js';
import type { Conversation } from './conversation.js';
import { Flaw } from './flaw.js';
import { ARCHIVES, digestOf, FILES, nameOf, type Sample, TEXT, textOf, type Variant } from './samples.js';
import { orRefusal, type Script } from './script.js';

const KINDS = {
  analyzer: { offer: 'accepts', yes: 'accepted', main: 'analyze', samples: [...FILES, ...ARCHIVES] },
  extractor: { offer: 'supports', yes: 'supported', main: 'extract', samples: [...ARCHIVES, ...FILES] },
} as const;

function componentOf({ ending, media_type, tags, wrap }: Sample, variant: Variant) {
  const bytes = wrap(textOf(variant), nameOf(variant));
  const path = `${nameOf(variant)}.${ending}`;
  return {
    bytes,
    info: { path, size: bytes.length, digest: digestOf(bytes), media_type, tags, depth: 0, parent_digest: null },
  };
}

/** The steps for the two kinds that are offered a component and then handed it. */
export function componentSteps(
  kind: keyof typeof KINDS,
  consumes: readonly string[],
): Pick<Script, 'methods' | 'work'> {
  const { offer, yes, main, samples } = KINDS[kind];
  const consumed = samples.filter(({ tags }) => !consumes.length || tags.some((tag) => consumes.includes(tag)));
  let taken: Sample | undefined;

  const takes = async (conversation: Conversation, sample: Sample, variant: Variant): Promise<boolean> => {
    const answer = await conversation.ask({ method: offer, params: { component: componentOf(sample, variant).info } });
    return Reflect.get(answer as object, yes) === true;
  };

  const work: Script['work'] = async (conversation, variant, asking) => {
    const sample = taken ?? TEXT;
    const { bytes, info } = componentOf(sample, variant);
    // A host hands over only what was taken, so a module may fail on anything else.
    const wanted = taken !== undefined && (variant === 'plain' || (await takes(conversation, sample, variant)));
    let entries = 0;
    conversation.onNotification = (notification) => {
      if (kind === 'extractor' && endsEntry(notification)) entries++;
    };
    const params = { component: { ...info, content: bytes.toString('base64') } };
    const answer = conversation.ask({ method: main, params }, asking);
    const result = await orRefusal(answer, (code) => !wanted && [MODULE_PANICKED, -32602, -32603].includes(code));
    if (kind !== 'extractor' || result === undefined) return;
    const { count } = result as { count: number };
    if (count === entries) return;
    throw new Flaw(
      `"extract": answered with a count of ${count}, and the entries that it sent number ${entries}`,
      'Send a "component" notification for each entry before the answer, and count an entry in several parts once.',
    );
  };

  return {
    work,
    async methods(conversation) {
      for (const sample of consumed) {
        if (!(await takes(conversation, sample, 'plain'))) continue;
        taken = sample;
        break;
      }
      if (!consumed.length) await takes(conversation, TEXT, 'plain');
      await work(conversation, 'plain');
      return `${offer} and ${main}, ${taken ? `on sample.${taken.ending}` : 'though it takes none of the samples'}`;
    },
  };
}

function endsEntry({ method, params }: Request): boolean {
  if (method !== 'component') return false;
  const { data, error } = entry.safeParse(params);
  if (data) return !data.more;
  throw new Flaw(
    `sent an invalid "component" notification: ${describeIssues(error.issues)}`,
    'Its params are {path, content, more?}, with the content in base64.',
  );
}
