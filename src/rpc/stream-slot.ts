import type { Call } from './call.js';
import { LONGEST_DELAY } from './limits.js';

/** The one call that a connection's notifications belong to: they carry no id of their own. */
export class StreamSlot {
  call: Call | undefined;
  /** The call's time left, while its consumer holds up reading. */
  #timeLeft: number | undefined;
  /** A stream that was given up and has not been answered. What it still sends would pass for the next one's. */
  #abandoned: { readonly id: number; readonly timer: NodeJS.Timeout } | undefined;
  /** The abandoned stream's answer is overdue, so the slot may never be free again. */
  stuck = false;

  get taken(): boolean {
    return this.call !== undefined || this.#abandoned !== undefined;
  }

  release(): void {
    this.call = undefined;
    this.#timeLeft = undefined;
  }

  /** Keeps the slot until `id` is answered, and calls `onStuck` if that takes over `patience` milliseconds. */
  abandon(id: number, patience: number, onStuck: () => void): void {
    const overdue = (): void => {
      this.stuck = true;
      onStuck();
    };
    this.#abandoned = { id, timer: setTimeout(overdue, Math.min(patience, LONGEST_DELAY)).unref() };
  }

  /** Says whether the late answer to `id` frees the slot. */
  answeredLate(id: unknown): boolean {
    if (!this.#abandoned || this.#abandoned.id !== id) return false;
    clearTimeout(this.#abandoned.timer);
    this.#abandoned = undefined;
    this.stuck = false;
    return true;
  }

  /**
   * Stops the call's clock while it is `held` by its consumer, and returns the call if its deadline moved. When
   * `crowded`, the consumer may itself be waiting for a turn: reading nothing for a whole timeout then ends the call.
   */
  setClock(held: boolean, crowded: boolean): Call | undefined {
    const { call } = this;
    if (!call || (!held && this.#timeLeft === undefined)) return undefined;
    const now = performance.now();
    this.#timeLeft ??= call.deadline - now;
    if (held) {
      call.deadline = crowded ? now + call.timeout : 0;
    } else {
      call.deadline = now + this.#timeLeft;
      this.#timeLeft = undefined;
    }
    return call;
  }
}
