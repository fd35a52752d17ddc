import type { OnFrame } from './framing.js';

const EMPTY = Buffer.alloc(0);
const FIRST_CAPACITY = 64 * 1024;
const GROWTH = 16;
/** A buffer up to this size is reused by the next frame: fresh pages cost more than the copy. */
const KEPT_CAPACITY = 4 * 1024 * 1024;

/**
 * A frame's body that spans reads. Its memory follows the bytes that have arrived and not the length that was
 * announced, and does not depend on how small the reads are.
 */
export class Body {
  #buffer = EMPTY;
  length = 0;

  /** `most` is the largest that this body can become. */
  append(chunk: Buffer, start: number, end: number, most: number): void {
    const needed = this.length + end - start;
    if (needed > this.#buffer.length) {
      const grown = Buffer.allocUnsafeSlow(Math.min(most, Math.max(FIRST_CAPACITY, needed * GROWTH)));
      this.#buffer.copy(grown, 0, 0, this.length);
      this.#buffer = grown;
    }
    chunk.copy(this.#buffer, this.length, start, end);
    this.length = needed;
  }

  /** Hands the bytes over and starts again. */
  deliver(onFrame: OnFrame): void {
    const buffer = this.#buffer;
    const length = this.length;
    this.length = 0;
    if (buffer.length > KEPT_CAPACITY) this.#buffer = EMPTY;
    onFrame(buffer, 0, length);
  }
}

/** Reads bodies whose length was announced in advance. */
export class CountedBody {
  readonly #body = new Body();
  readonly #onFrame: OnFrame;
  /** The announced length, or 0 between frames. */
  expected = 0;

  constructor(onFrame: OnFrame) {
    this.#onFrame = onFrame;
  }

  /** Takes what belongs to the body from `chunk`, and returns the offset of the rest. */
  read(chunk: Buffer, start: number): number {
    const { expected } = this;
    const body = this.#body;
    const end = Math.min(chunk.length, start + expected - body.length);
    if (end - start === expected) {
      this.expected = 0;
      this.#onFrame(chunk, start, end);
      return end;
    }
    body.append(chunk, start, end, expected);
    if (body.length === expected) {
      this.expected = 0;
      body.deliver(this.#onFrame);
    }
    return end;
  }

  unfinished(): string | undefined {
    return this.expected ? `${this.#body.length} bytes of a frame that announced ${this.expected}` : undefined;
  }
}
