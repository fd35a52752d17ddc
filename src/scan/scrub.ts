const HIDDEN = '****';
const ORIGIN = /^[a-z][\w+.-]*:\/\/[^/?#@]*\//i;

/** A URL without its user and password. It need not be valid. */
export function withoutUser(url: string): string {
  // A password with a bare "/", "?" or "#" makes a URL invalid. In a valid one, a later "@" is not a password's end.
  return url.replace(URL.canParse(url) ? /^([^/?#]*\/\/)[^/?#]*@/ : /^([^/?#]*\/\/).*@/s, '$1');
}

/** A URL without the parts that carry credentials: user, password, query and fragment. */
export function scrubUrl(url: string): string {
  return withoutUser(url).replace(/[?#].*$/s, '');
}

/** Where a whole URL is the secret, as a webhook is, its host stays. */
export function withoutSecrets(text: string, secrets: readonly string[]): string {
  return secrets.reduce(
    (rest, secret) => rest.replaceAll(secret, () => (ORIGIN.exec(secret)?.[0] ?? '') + HIDDEN),
    text,
  );
}

/** Hides a URL's path parameters, and long runs of mixed letters and digits: a token that no rule matched is one. */
export function withoutTokens(url: string): string {
  const origin = ORIGIN.exec(url)?.[0];
  if (!origin) return url;
  const looksRandom = (run: string): boolean => /[a-z]/i.test(run) && run.replace(/\D/g, '').length >= 3;
  const path = url.slice(origin.length).replace(/;[^/]*/g, '');
  return origin + path.replace(/[A-Za-z\d]{20,}/g, (run) => (looksRandom(run) ? HIDDEN : run));
}

/** `value` with `url` scrubbed wherever it is quoted, as the errors of HTTP clients do. */
export function withoutCredentials<Value>(value: Value, url: string): Value {
  const scrub = (text: string): string =>
    [url, new URL(url).href].reduce((rest, spelling) => rest.split(spelling).join(scrubUrl(spelling)), text);
  return JSON.parse(JSON.stringify(value, (_, inner: unknown) => (typeof inner === 'string' ? scrub(inner) : inner)));
}
