import type { ObjectMeta } from '../kube/resource.js';
import type { Audit } from '../run/comparison.js';

type Finding = Audit['findings'][number];

const MAX_EXAMPLES = 5;

/** Counts every fault that an audit meets, and names the first few of each kind. */
export class Findings {
  readonly #byKind = new Map<Finding['kind'], Finding>();

  add(kind: Finding['kind'], { namespace, name }: Pick<ObjectMeta, 'namespace' | 'name'>, detail: string): void {
    const finding = this.#byKind.get(kind) ?? { kind, count: 0, examples: [] };
    this.#byKind.set(kind, finding);
    if (finding.count++ < MAX_EXAMPLES) finding.examples.push(`${namespace ? `${namespace}/` : ''}${name}: ${detail}`);
  }

  list(): Finding[] {
    return [...this.#byKind.values()];
  }
}
