import { format } from 'node:util';

/** Sends later prints to stderr, and returns the only function that still writes to stdout. */
export function takeOverStdout(): typeof process.stdout.write {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  // A library that pipes into stdout now hears from stderr when there is room again.
  stderr.on('drain', () => stdout.emit('drain'));
  // The host is gone, and there is nobody left to tell.
  stderr.on('error', () => {});
  return write;
}

export function log(...parts: unknown[]): void {
  process.stderr.write(`${format(...parts)}\n`);
}
