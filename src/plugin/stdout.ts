import { format } from 'node:util';

let write: typeof process.stdout.write | undefined;

/** Sends later prints to stderr, and returns the only function that still writes to stdout. */
export function takeOverStdout(): typeof process.stdout.write {
  if (write) return write;
  const { stdout, stderr } = process;
  write = stdout.write.bind(stdout);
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
