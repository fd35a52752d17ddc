import type { Signal } from '../protocols/xila/forms.js';

/** A URL without the parts that carry credentials: user, password, query and fragment. It need not be valid. */
export function scrubUrl(url: string): string {
  // A password with a bare "/", "?" or "#" makes a URL invalid. In a valid one, a later "@" is not a password's end.
  const credentials = URL.canParse(url) ? /^([^/?#]*\/\/)[^/?#]*@/ : /^([^/?#]*\/\/).*@/s;
  return url.replace(credentials, '$1').replace(/[?#].*$/s, '');
}

/** `value` with `url` scrubbed wherever it is quoted, as the errors of HTTP clients do. */
export function withoutCredentials<Value>(value: Value, url: string): Value {
  const scrub = (text: string): string =>
    [url, new URL(url).href].reduce((rest, spelling) => rest.split(spelling).join(scrubUrl(spelling)), text);
  return JSON.parse(JSON.stringify(value, (_, inner: unknown) => (typeof inner === 'string' ? scrub(inner) : inner)));
}

export function scrubSignal(signal: Signal): Signal {
  return signal.type === 'url' ? { ...signal, value: scrubUrl(signal.value) } : signal;
}
