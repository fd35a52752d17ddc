const DECLARATION =
  /(?:\bxmlns(?::[\w.-]+)?|(?:target|xml)Namespace|[sS]chemaLocation|\$schema|\$id)[\\"']*\s*[=:][\s\\"']*$/;

/** Namespaces that programs hold as plain strings, with no declaration in sight. */
const WELL_KNOWN = new RegExp(
  `^https?://(?:${[
    String.raw`www\.w3\.org/(?:\d{4}/|XML/|ns/|Graphics/SVG/|TR/.*\.dtd$)`,
    String.raw`json-schema\.org/(?:draft|schema)`,
    String.raw`schemas\.(?:microsoft\.com|openxmlformats\.org|xmlsoap\.org|android\.com)/`,
    String.raw`(?:ns\.adobe\.com|xmlns\.jcp\.org|schema\.org)(?:/|$)`,
    String.raw`purl\.org/dc/`,
    String.raw`java\.sun\.com/(?:xml|dtd)/`,
    String.raw`maven\.apache\.org/(?:POM|xsd)/`,
    String.raw`(?:apache\.org/xml|xml\.org/sax)/`,
    String.raw`www\.apple\.com/DTDs/`,
  ].join('|')})`,
);

/** Whether a URL is the name of an XML namespace or of a schema, and not a place that a program goes to. */
export function isIdentifier(url: string, before: string): boolean {
  return WELL_KNOWN.test(url) || DECLARATION.test(before);
}

/** TypeScript's declarations alone hold 7,000 of these, and a node_modules may have many copies of them. */
const REFERENCE = /^https:\/\/(?:developer\.mozilla\.org\/(?:[\w-]+\/)?docs|spdx\.org\/licenses)\//;

/** Whether a URL is a page of a reference work that code cites by the thousand. */
export function isReference(url: string): boolean {
  return REFERENCE.test(url);
}
