const MILLISECONDS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
};
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;

/** A Go duration such as "1m30s" in milliseconds, or NaN. */
export function parseDuration(text: string): number {
  const terms = text.replace(/^\+/, '');
  let total = 0;
  let length = 0;
  for (const [term, amount, unit = ''] of terms.matchAll(TERM)) {
    total += Number(amount) * (MILLISECONDS[unit] ?? Number.NaN);
    length += term.length;
  }
  return length > 0 && length === terms.length ? total : Number.NaN;
}
