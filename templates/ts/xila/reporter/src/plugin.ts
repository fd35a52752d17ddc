import type { Reporter } from 'outrigger/xila';

export const plugin: Reporter = {
  report: ({ findings }) => ({
    media_type: 'application/jsonl',
    content: findings.map((finding) => `${JSON.stringify(finding)}\n`).join(''),
  }),
};
