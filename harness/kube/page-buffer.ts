/**
 * Gathers one page after another in the same memory. Chunks that were kept until their page was whole would outlive a
 * young collection, and a long list would leave tens of megabytes of them behind.
 */
export class PageBuffer {
  #memory = Buffer.alloc(0);
  #length = 0;

  append(chunk: Buffer): void {
    const length = this.#length + chunk.length;
    if (length > this.#memory.length) {
      const larger = Buffer.allocUnsafe(2 * length);
      this.#memory.copy(larger, 0, 0, this.#length);
      this.#memory = larger;
    }
    this.#memory.set(chunk, this.#length);
    this.#length = length;
  }

  /** The page, which the next `append` overwrites. */
  take(): Buffer {
    const page = this.#memory.subarray(0, this.#length);
    this.#length = 0;
    return page;
  }
}
