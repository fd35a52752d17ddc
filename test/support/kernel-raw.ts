import { type ContractOf, defineProtocol, type PluginOptions } from 'outrigger';
import { z } from 'zod';
import type { Step } from '../fixtures/kernel/raw.js';
import { launch } from './kernel.js';

export type { Step };
export const FRAMINGS = ['content-length', 'headers', 'length-prefix', 'lines'] as const;
export type FramingName = (typeof FRAMINGS)[number];

const any = z.unknown();
const signatures = {
  name: 'raw',
  version: 1,
  methods: {
    act: { params: z.custom<Step[]>(), result: any },
    echo: { params: any, result: any },
    token: { params: any, result: z.string() },
  },
  callbacks: { ask: { params: any, result: any } },
  notifications: { toHost: { tick: z.number() }, toPlugin: { note: any } },
};
const typed = defineProtocol(signatures);

type Options = Partial<PluginOptions<ContractOf<typeof typed>>> & {
  readonly framing?: FramingName;
  readonly concurrency?: number;
  /** What the process does before it reads anything. */
  readonly atStart?: Step[];
};

/** A plugin without the SDK, which does what the steps of an `act` call say. */
export function raw({ framing = 'content-length', concurrency = 1024, atStart = [], ...options }: Options = {}) {
  return launch(defineProtocol({ ...signatures, framing, concurrency }), {
    command: ['node', 'raw.js', framing, JSON.stringify(atStart)],
    callbacks: { ask: () => null },
    ...options,
  });
}

/** The UTF-8 bytes of `text`, a character a byte, as steps take them. */
export const utf8 = (text: string): string => Buffer.from(text).toString('latin1');
