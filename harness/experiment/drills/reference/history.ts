import { nowMs } from '../../../churn/time.js';
import type { RangeTable } from '../../../controller/protocol/table.js';
import { followJournal, type Entry } from '../../../worker/drill/journal.js';

export type Logged<Type extends Entry['type'] = Entry['type']> = Entry & { type: Type; replica: string };

/** The journals of every replica that has run in one drill. */
export class History {
  readonly #journals = new Map<string, () => Entry[]>();
  readonly #byType = new Map<Entry['type'], Logged[]>();

  /** The newest that any replica has seen. */
  get table(): RangeTable | undefined {
    return this.tables().at(-1);
  }

  follow(replica: string, journalPath: string): void {
    this.#journals.set(replica, followJournal(journalPath));
  }

  noteKilled(replica: string, atMs = nowMs()): void {
    this.#add({ type: 'killed', replica, atMs });
  }

  /** Oldest first. */
  of<Type extends Entry['type']>(...types: Type[]): Logged<Type>[] {
    for (const [replica, read] of this.#journals) for (const entry of read()) this.#add({ ...entry, replica });
    return types.flatMap((type) => (this.#byType.get(type) ?? []) as Logged<Type>[]).sort((a, b) => a.atMs - b.atMs);
  }

  /** In the order that they were stored, with repeats. */
  tables(): RangeTable[] {
    const place = ({ generation, next }: RangeTable): number => generation + (next ? 0.5 : 0);
    return this.of('table')
      .map(({ table }) => table)
      .sort((a, b) => place(a) - place(b));
  }

  #add(entry: Logged): void {
    const entries = this.#byType.get(entry.type) ?? [];
    this.#byType.set(entry.type, entries);
    entries.push(entry);
  }
}
