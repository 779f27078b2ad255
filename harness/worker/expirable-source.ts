import { ApiError, hasCode } from '../kube/api-error.js';
import type { ListWatch, WatchObserver, WatchQuery } from '../kube/list-watch.js';

// Older than the history of any server that started over stored data.
export const EXPIRED_VERSION = '1';

/** Stands between an informer and the server, and on request has the server answer its watch with a real 410. */
export class ExpirableSource<T> implements ListWatch<T> {
  readonly listPage: ListWatch<T>['listPage'];
  /** Whether the server, asked for the old version, replayed history instead. Then the 410 was not its own. */
  replayed = false;
  readonly #source: ListWatch<T>;
  #expiry = new AbortController();

  constructor(source: ListWatch<T>) {
    this.#source = source;
    this.listPage = (query, signal) => source.listPage(query, signal);
  }

  /** Applies to the open watch, or else to the next that reaches the server. */
  expire(): void {
    this.#expiry.abort();
  }

  async watch(query: WatchQuery, observer: WatchObserver<T>, signal: AbortSignal): Promise<void> {
    const expiry = this.#expiry.signal;
    try {
      await this.#source.watch(query, observer, AbortSignal.any([signal, expiry]));
    } catch (error) {
      if (!expiry.aborted) throw error;
      await this.#source
        .watch({ ...query, resourceVersion: EXPIRED_VERSION }, { event: () => this.#refuseReplay() }, signal)
        .catch((refusal: unknown) => {
          if (hasCode(refusal, 410)) this.#expiry = new AbortController();
          throw refusal;
        });
    }
  }

  #refuseReplay(): never {
    this.replayed = true;
    throw new ApiError({ code: 410, message: 'The server replayed history.' });
  }
}
