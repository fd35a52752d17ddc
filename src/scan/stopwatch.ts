/** Measures the time during which at least one piece of work was under way. */
export class Stopwatch {
  #running = 0;
  #since = 0;
  milliseconds = 0;

  start(): void {
    if (this.#running++ === 0) this.#since = performance.now();
  }

  stop(): void {
    if (--this.#running === 0) this.milliseconds += performance.now() - this.#since;
  }
}
