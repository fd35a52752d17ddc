import { visible, visibleLines } from './visible.js';

/** HTML that is ours. Anything else that is put into a template is text. */
export interface Markup {
  readonly source: string;
}

type Part = Markup | string | number | false | undefined | readonly Part[];

function sourceOf(part: Part): string {
  if (part === false || part === undefined) return '';
  if (typeof part === 'number') return part.toLocaleString('en-US');
  if (typeof part === 'string') return visible(part).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return 'source' in part ? part.source : part.map(sourceOf).join('');
}

export function html(literals: TemplateStringsArray, ...parts: readonly Part[]): Markup {
  return { source: literals.map((literal, index) => literal + sourceOf(parts[index])).join('') };
}

export function prose(text: string | undefined): Markup | undefined {
  if (!text) return undefined;
  return html`<p class="prose">${visibleLines(text).map((line, index) => html`${index > 0 && html`<br>`}${line}`)}</p>`;
}

export function section(id: string, heading: string, body: Part): Markup {
  return html`<section id="${id}" aria-labelledby="${id}-heading"><h2 id="${id}-heading">${heading}</h2>${body}</section>`;
}

export function counted(count: number, noun: string): Markup {
  return html`${count} ${noun}${count !== 1 && 's'}`;
}
