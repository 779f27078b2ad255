import { UNIQUE_LENGTH, UNIQUE_MARK, type Manifest } from './manifest.js';
import { pick, randomHex, type Random } from './random.js';
import type { Workload } from './workload.js';

const NAME_MARK = '<shardbench-name>';
const MARKS = new RegExp(`(${NAME_MARK}|${UNIQUE_MARK})`);
const COUNTER_MARK = '{n}';

/** Request bodies, serialised once and then filled in, since serialising would be most of a write's cost. */
export class Bodies {
  readonly #creates: string[][];
  readonly #patch: string[];
  readonly #random: Random;

  constructor({ manifests, patch }: Workload, random: Random) {
    this.#creates = manifests.map((manifest) => JSON.stringify(named(manifest)).split(MARKS));
    this.#patch = JSON.stringify(stamped(patch)).split(COUNTER_MARK);
    this.#random = random;
  }

  create(name: string): string {
    let body = '';
    for (const piece of pick(this.#creates, this.#random)) {
      if (piece === UNIQUE_MARK) body += randomHex(UNIQUE_LENGTH, this.#random);
      else body += piece === NAME_MARK ? name : piece;
    }
    return body;
  }

  patch(counter: number): string {
    return this.#patch.join(String(counter));
  }
}

function named(manifest: Manifest): object {
  return { ...manifest, metadata: { ...manifest.metadata, name: NAME_MARK } };
}

// A patch that changes nothing makes no event, so every one also changes an annotation.
function stamped(patch: Workload['patch'] = {}): object {
  const metadata = patch.metadata as Manifest['metadata'] | undefined;
  const annotations = { ...metadata?.annotations, 'shardbench.io/write': COUNTER_MARK };
  return { ...patch, metadata: { ...metadata, annotations } };
}
