export interface Token {
  text: string;
  start: number;
}

const TOKEN = new RegExp(
  [
    /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/,
    /(?:'[^']*'?)+|(?:"[^"]*"?)+|(?:`[^`]*`?)+|\[[^\]]*\]?/,
    // To SQLite, a byte order mark before a word is white space.
    /(?!\uFEFF)[:@#]?[\w$\u0080-\uffff]+/,
    /\S/,
  ]
    .map((part) => part.source)
    .join('|'),
  'g',
);

/** The words, quoted texts, parameters and signs of some SQL, without its comments. */
export function tokens(sql: string): Token[] {
  return Array.from(sql.matchAll(TOKEN), (match) => ({ text: match[0], start: match.index })).filter(
    ({ text }) => !text.startsWith('--') && !text.startsWith('/*'),
  );
}

/** A name or a string without its quotes. */
export function unquoted(text: string): string {
  const quote = text.charAt(0);
  return /['"`[]/.test(quote) ? text.slice(1, -1).replaceAll(quote + quote, quote) : text;
}

export function quoted(text: string, quote: '"' | "'"): string {
  return quote + text.replaceAll(quote, quote + quote) + quote;
}
