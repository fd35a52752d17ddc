import { request as plainRequest } from 'node:http';
import { request as tlsRequest } from 'node:https';
import { HEADER_BYTES } from './limits.js';

export interface Reply {
  readonly url: URL;
  readonly status: number;
  /** By lower-case name, with a value for each time that the header was sent. */
  readonly headers: NodeJS.Dict<string[]>;
}

/** A GET that hangs up once it has the headers. Servers often answer a HEAD with different ones. */
export function request(url: URL, signal: AbortSignal, extra: Record<string, string> = {}): Promise<Reply> {
  const send = url.protocol === 'https:' ? tlsRequest : plainRequest;
  const headers = { 'user-agent': 'outrigger-http-headers', accept: 'text/html,*/*;q=0.8', ...extra };
  return new Promise((resolve, reject) => {
    send(url, { agent: false, signal, headers, maxHeaderSize: HEADER_BYTES }, (response) => {
      resolve({ url, status: response.statusCode ?? 0, headers: response.headersDistinct });
      response.destroy();
    })
      .on('error', reject)
      // After a 101, Node closes the request with neither a response nor an error.
      .on('close', () => reject(Object.assign(new Error('closed'), { code: 'ECONNRESET' })))
      .end();
  });
}

/** The members of a comma-separated header, in lower case. */
export function listed({ headers }: Reply, name: string): string[] {
  const members = (headers[name] ?? []).flatMap((value) => value.toLowerCase().split(','));
  return members.map((member) => member.trim()).filter(Boolean);
}
