import { readFile } from 'node:fs/promises';
import type { Credentials, Endpoint, RefreshingEndpoint } from './endpoint.js';

// Far below the life of any token that a cluster issues.
const MAX_AGE_MS = 10_000;

/** Keeps refreshing off the request path: only the first request after expiry waits for it. */
export class CredentialCache {
  readonly #source: (Endpoint | RefreshingEndpoint)['credentials'];
  #current: Promise<Credentials> | undefined;
  #loadedAtMs = 0;

  constructor({ credentials }: Endpoint | RefreshingEndpoint) {
    this.#source = credentials;
  }

  get(): Promise<Credentials> {
    if (this.#current === undefined || performance.now() - this.#loadedAtMs > MAX_AGE_MS) {
      this.#loadedAtMs = performance.now();
      this.#current = this.#load();
      this.#current.catch(() => this.invalidate());
    }
    return this.#current;
  }

  invalidate(): void {
    this.#current = undefined;
  }

  async #load(): Promise<Credentials> {
    const source = this.#source;
    if (typeof source === 'function') return source();
    return 'file' in source ? (JSON.parse(await readFile(source.file, 'utf8')) as Credentials) : source;
  }
}
