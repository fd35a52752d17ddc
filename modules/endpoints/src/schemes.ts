import { startOfRun } from './context.js';

/** Schemes whose URLs name a host. After others, such as `file` and `webpack`, comes something else. */
const SCHEMES = new Set(
  `http https ws wss ftp ftps sftp tftp ssh git svn rsync smb telnet tcp udp tls ssl grpc grpcs socks4 socks5 socks5h
  postgres postgresql mysql mariadb mssql sqlserver mongodb mongodb+srv redis rediss amqp amqps mqtt mqtts nats kafka
  smtp smtps imap imaps ldap ldaps rtmp rtsp`.split(/\s+/),
);
const LONGEST = 16;

/** The known scheme that ends at this colon, as it is written. */
export function schemeBefore(text: string, colon: number): string | undefined {
  const word = text.slice(startOfRun(text, colon, /[a-z\d+]/i, LONGEST), colon);
  const known = [word, word.slice(word.lastIndexOf('+') + 1)].find((each) => SCHEMES.has(each.toLowerCase()));
  // The `n` of `\n`, or the string before it in a binary, may touch it.
  return known ?? /(?:https?|ftp|wss)$/i.exec(word)?.[0];
}
