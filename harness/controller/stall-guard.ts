import type { ListWatch } from '../kube/list-watch.js';
import type { Clock } from './clock.js';

export class StallError extends Error {
  override readonly name = 'StallError';
}

/** Ends, with a `StallError`, any watch that sends nothing for `stallMs`, not even a bookmark. */
export function guardAgainstStalls<T>(source: ListWatch<T>, stallMs: number, clock: Clock): ListWatch<T> {
  return {
    listPage: (query, signal) => source.listPage(query, signal),
    async watch(query, observer, signal) {
      signal.throwIfAborted();
      const guard = new AbortController();
      const stop = (): void => guard.abort(signal.reason);
      let lastHeardMs = clock.nowMs();
      const awaitSilence = async (): Promise<void> => {
        for (let leftMs = stallMs; leftMs > 0; leftMs = lastHeardMs + stallMs - clock.nowMs()) {
          await clock.sleep(leftMs, guard.signal);
        }
        throw new StallError(`The watch sent nothing for ${stallMs / 1000} s.`);
      };
      signal.addEventListener('abort', stop);
      awaitSilence().catch((error: unknown) => guard.abort(error));
      try {
        await source.watch(
          query,
          {
            opened: () => observer.opened?.(),
            event: (event) => {
              lastHeardMs = clock.nowMs();
              observer.event(event);
            },
          },
          guard.signal,
        );
      } finally {
        signal.removeEventListener('abort', stop);
        guard.abort();
      }
    },
  };
}
