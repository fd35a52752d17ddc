import type { Signal } from '../protocols/xila/forms.js';

/** A URL without the parts that carry credentials: user, password, query and fragment. It need not be valid. */
export function scrubUrl(url: string): string {
  return url.replace(/^([^/?#]*\/\/)[^/]*@/, '$1').replace(/[?#].*$/s, '');
}

export function scrubSignal(signal: Signal): Signal {
  return signal.type === 'url' ? { ...signal, value: scrubUrl(signal.value) } : signal;
}
