const CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was closed before an answer came',
  ENOTFOUND: 'the host name was not found',
  EAI_AGAIN: 'the host name could not be looked up',
  EHOSTUNREACH: 'the host is unreachable',
  ENETUNREACH: 'the network is unreachable',
  ETIMEDOUT: 'the connection timed out',
  EPROTO: 'the TLS handshake failed; the port may speak plain HTTP',
  HPE_HEADER_OVERFLOW: 'the headers of the answer are too large',
};

/** Why a request failed. Only the code and TLS's own words are passed on, since other messages may quote the URL. */
export function causeOf(error: unknown): string {
  if (error instanceof URIError) return 'the user or password has a "%" that is not written as %25';
  const { code = 'no error code', message } = error as NodeJS.ErrnoException;
  if (CAUSES[code]) return `${CAUSES[code]} (${code})`;
  if (code.startsWith('HPE_')) return `the answer is not valid HTTP (${code})`;
  if (/CERT|UNABLE_TO_/.test(code)) return `the TLS certificate was not accepted: ${message} (${code})`;
  return `the ${/SSL|TLS/.test(code) ? 'TLS handshake' : 'request'} failed (${code})`;
}
