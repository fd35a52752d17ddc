import type { Frame } from '../wire/encode.js';

/** The pipes under a peer, as far as it needs to know them. */
export interface Link {
  /** Writes Latin-1 text, a character a byte. False means full, until the peer is told `drained()`. */
  write(text: string): boolean;
  pause(): void;
  resume(): void;
}

/** Small enough that the other process works on one batch while this one makes the next. */
const BATCH_FRAMES = 16;
const BATCH_BYTES = 64 * 1024;

/** Joins the frames of one tick into few writes, and knows whether the other end keeps up. */
export class Outbox {
  readonly #link: Link;
  #batch = '';
  #frames = 0;
  #scheduled = false;
  #room: { promise: Promise<void>; resolve: () => void } | undefined;
  full = false;

  constructor(link: Link) {
    this.#link = link;
  }

  /** Returns the size of the frame. */
  send(frame: Frame): number {
    let size = 0;
    if (typeof frame === 'string') size = this.#add(frame);
    else for (const piece of frame) size += this.#add(piece);
    if (++this.#frames >= BATCH_FRAMES || size >= BATCH_BYTES || this.#batch.length >= BATCH_BYTES) {
      this.flush();
    } else if (!this.#scheduled) {
      this.#scheduled = true;
      process.nextTick(this.#flushScheduled);
    }
    return size;
  }

  flush(): void {
    const batch = this.#batch;
    this.#batch = '';
    this.#frames = 0;
    if (batch) this.#write(batch);
  }

  /** Resolves when the link is no longer full. */
  room(): Promise<void> {
    if (!this.full) return Promise.resolve();
    if (!this.#room) {
      let resolve = (): void => {};
      const promise = new Promise<void>((settle) => {
        resolve = settle;
      });
      this.#room = { promise, resolve };
    }
    return this.#room.promise;
  }

  drained(): void {
    this.full = false;
    this.#room?.resolve();
    this.#room = undefined;
  }

  #add(piece: string): number {
    if (piece.length < BATCH_BYTES) {
      this.#batch += piece;
    } else {
      // Joining bulk data to the batch would copy it.
      this.flush();
      this.#write(piece);
    }
    return piece.length;
  }

  #write(text: string): void {
    if (!this.#link.write(text)) this.full = true;
  }

  readonly #flushScheduled = (): void => {
    this.#scheduled = false;
    this.flush();
  };
}
