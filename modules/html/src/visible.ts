/** Characters that show nothing, or reorder the text around them. Joiners stay, since some scripts need them. */
const HIDDEN = /[\p{Cc}\p{Cs}\u061c\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ufeff]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Text from a plugin or a scanned file, as one line with every hidden character spelled out. */
export function visible(text: string): string {
  return text.replace(
    HIDDEN,
    (character) => SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The same for prose, which keeps its line breaks. */
export function visibleLines(text: string): string[] {
  return text.split(/\r?\n/).map(visible);
}
