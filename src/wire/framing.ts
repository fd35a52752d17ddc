export interface WireLimits {
  /** The JSON text of one message, in bytes, in either direction. */
  readonly messageBytes: number;
  /** The headers of one content-length frame, in bytes. */
  readonly headerBytes: number;
  /** How deep arrays and objects may nest in one message. */
  readonly depth: number;
  /** How many values one message may hold. A parsed value takes far more memory than its text. */
  readonly values: number;
}

/** Receives one frame's body. The bytes are only valid until it returns. */
export type OnFrame = (buffer: Buffer, start: number, end: number) => void;

export interface Decoder {
  /** Calls back once for each frame that `chunk` completes. After a WireError the decoder is of no further use. */
  push(chunk: Buffer): void;
  /** Describes the frame that has begun but not ended, if there is one. */
  unfinished(): string | undefined;
}

export interface Framing {
  decoder(limits: WireLimits, onFrame: OnFrame): Decoder;
  /** What precedes a body of `length` bytes, as Latin-1 text. */
  head(length: number): string;
  /** What follows every body. */
  readonly tail: string;
}
