// What a replica does while a server ignores its selector. Foreign objects are always dropped on arrival. A watch is
// never slowed, since the server would only cut it; lists are what can be limited.
import type { ListWatch } from '../../kube/list-watch.js';
import { formatSelector } from '../../sharding/selector.js';
import { everything } from '../protocol/territory.js';

/** `backpressure` keeps asking, and lists in small pages. `disable` stops sending the selector. */
export type FallbackMode = 'backpressure' | 'disable';

// A page is the most of other shards that is ever in memory.
const BACKPRESSURE_PAGE_SIZE = 100;

export class Fallback {
  active = false;
  readonly #mode: FallbackMode;
  readonly #onChange: (active: boolean) => void;

  constructor(mode: FallbackMode, onChange: (active: boolean) => void) {
    this.#mode = mode;
    this.#onChange = onChange;
  }

  readonly noteForeign = (): void => {
    if (!this.active) this.#onChange((this.active = true));
  };

  apply<T>(source: ListWatch<T>): ListWatch<T> {
    const selector = (): { shardSelector?: undefined } =>
      this.active && this.#mode === 'disable' ? { shardSelector: undefined } : {};
    return {
      listPage: (query, signal) => {
        const isPressed = this.active && this.#mode === 'backpressure';
        const limit = isPressed ? Math.min(query.limit ?? Infinity, BACKPRESSURE_PAGE_SIZE) : query.limit;
        return source.listPage({ ...query, ...selector(), limit }, signal);
      },
      watch: (query, observer, signal) => source.watch({ ...query, ...selector() }, observer, signal),
    };
  }

  /** Ends the fallback if a server acknowledges a selector. `builtIn` must be a kind whose lists carry that. */
  async recheck(builtIn: ListWatch<unknown>, signal: AbortSignal): Promise<void> {
    if (!this.active) return;
    const query = { shardSelector: formatSelector(everything('uid')), fieldSelector: 'metadata.name=none' };
    const { acknowledgedSelector } = await builtIn.listPage(query, signal);
    if (acknowledgedSelector !== undefined) this.#onChange((this.active = false));
  }
}
