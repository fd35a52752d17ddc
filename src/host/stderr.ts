import { StringDecoder } from 'node:string_decoder';

/** Drains a process's stderr: keeps its end, and hands lines to whoever listens. */
export class Stderr {
  readonly #limit: number;
  readonly #onLine: ((line: string) => void) | undefined;
  readonly #decoder = new StringDecoder('utf8');
  #tail = '';
  #line = '';

  constructor(limit: number, onLine: ((line: string) => void) | undefined) {
    this.#limit = limit;
    this.#onLine = onLine;
  }

  get tail(): string {
    return this.#tail;
  }

  push(chunk: Buffer): void {
    const text = this.#decoder.write(chunk);
    this.#tail = (this.#tail + text).slice(-this.#limit);
    if (!this.#onLine) return;
    const lines = (this.#line + text).split(/\r?\n/);
    const open = lines.pop() ?? '';
    const overflow = open.length - (open.length % this.#limit);
    if (overflow) lines.push(open.slice(0, overflow));
    this.#line = open.slice(overflow);
    for (const line of lines) this.#emit(line);
  }

  end(): void {
    if (this.#line) this.#emit(this.#line);
    this.#line = '';
  }

  #emit(line: string): void {
    let at = 0;
    do {
      this.#onLine?.(line.slice(at, at + this.#limit));
      at += this.#limit;
    } while (at < line.length);
  }
}
