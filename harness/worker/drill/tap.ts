import { nowMs } from '../../churn/time.js';
import { ApiError } from '../../kube/api-error.js';
import type { ListWatch } from '../../kube/list-watch.js';
import { ExpirableSource } from '../expirable-source.js';
import type { Happening } from './journal.js';

interface OpenWatch {
  expire(): void;
  isStalled: boolean;
}

/** Stands between a controller and the watched resource, to record its requests and to break them on demand. */
export class Tap {
  refusesLists = false;
  readonly #record: (happening: Happening) => void;
  readonly #watches = new Set<OpenWatch>();

  constructor(record: (happening: Happening) => void) {
    this.#record = record;
  }

  get hasStalledWatch(): boolean {
    return [...this.#watches].some(({ isStalled }) => isStalled);
  }

  /** These two act on the watches that are open, and say how many that was. */
  expire(): number {
    for (const watch of this.#watches) watch.expire();
    return this.#watches.size;
  }

  stall(): number {
    for (const watch of this.#watches) watch.isStalled = true;
    return this.#watches.size;
  }

  wrap<T>(source: ListWatch<T>): ListWatch<T> {
    let startMs = 0;
    const noteRefusal = (error: unknown): never => {
      if (error instanceof ApiError) this.#record({ type: 'refused', code: error.code });
      throw error;
    };
    const recorded: ListWatch<T> = {
      listPage: async (query, signal) => {
        if (this.refusesLists) throw new Error('The drill is refusing lists.');
        if (query.continue === undefined) startMs = nowMs();
        this.#record({ type: 'request', verb: 'list', hasSelector: query.shardSelector !== undefined });
        const page = await source.listPage(query, signal).catch(noteRefusal);
        if (page.continueToken === undefined) this.#record({ type: 'listed', startMs });
        return page;
      },
      watch: (query, observer, signal) => {
        this.#record({ type: 'request', verb: 'watch', hasSelector: query.shardSelector !== undefined });
        return source.watch(query, observer, signal).catch(noteRefusal);
      },
    };
    const expirable = new ExpirableSource(recorded);
    return {
      listPage: expirable.listPage,
      watch: async (query, observer, signal) => {
        const watch: OpenWatch = { expire: () => expirable.expire(), isStalled: false };
        this.#watches.add(watch);
        await expirable
          .watch(
            query,
            { ...observer, event: (event) => (watch.isStalled ? undefined : observer.event(event)) },
            signal,
          )
          .finally(() => this.#watches.delete(watch));
      },
    };
  }
}
