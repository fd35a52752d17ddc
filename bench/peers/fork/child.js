import { summarize } from '../../summarize.js';

process.on('message', (/** @type {{ id: number, greeting?: object, content: string }} */ { id, greeting, content }) => {
  process.send?.({ id, result: greeting ?? summarize(Buffer.from(content, 'base64')) });
});
