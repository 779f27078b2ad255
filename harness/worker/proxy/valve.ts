// The server sends an event in one go, so a short silence marks a place between two.
const BETWEEN_EVENTS_MS = 2;
const MAX_CLOSING_MS = 100;

/** The means to end or silence one response on its way to the controller. */
export class Valve {
  isStalled = false;
  /** It was ended on purpose, as a server ends a watch whose time is up. */
  wasClosed = false;
  readonly #ended = new AbortController();
  #closing: NodeJS.Timeout | undefined;

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** Asked for each chunk. */
  admits(): boolean {
    this.#closing?.refresh();
    return !this.isStalled;
  }

  close(): void {
    this.wasClosed = true;
    this.#closing = setTimeout(() => this.abandon(), BETWEEN_EVENTS_MS);
    setTimeout(() => this.abandon(), MAX_CLOSING_MS);
  }

  abandon(): void {
    this.#ended.abort();
  }
}
