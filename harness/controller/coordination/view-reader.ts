import type { ShardKey } from '../../sharding/shard.js';
import { decodeTable } from '../protocol/table.js';
import {
  NO_LOAD,
  reportSchema,
  type MemberLease,
  type Report,
  type StoredTable,
  type Ticket,
  type View,
} from '../protocol/view.js';
import { REPORT_ANNOTATION, ROLE_LABEL, TABLE_ANNOTATION, type Lease } from './leases.js';

// A member whose report cannot be read keeps its ranges while it renews, and is given no more.
const UNREADABLE: Report = { generation: 0, leaving: true, load: NO_LOAD };

/** Turns Leases into views. Each version of each Lease is parsed once. */
export class ViewReader {
  readonly #key: ShardKey;
  readonly #reports = new WeakMap<Lease, Report>();
  #stored: StoredTable = { state: 'absent' };
  #generation = 0;

  constructor(key: ShardKey) {
    this.#key = key;
  }

  read(leases: Iterable<Lease>, version: string): View {
    const members = new Map<string, MemberLease>();
    const tickets: Ticket[] = [];
    let stored: StoredTable = { state: 'absent' };
    for (const lease of leases) {
      const { name, resourceVersion, labels } = lease.metadata;
      const { holderIdentity = '', leaseDurationSeconds = 0 } = lease.spec ?? {};
      const role = labels?.[ROLE_LABEL];
      if (role === 'table') stored = this.#readTable(lease);
      if (role === 'ticket') tickets.push({ name, holder: holderIdentity, version: resourceVersion });
      if (role === 'member') {
        members.set(name, {
          version: resourceVersion,
          durationMs: leaseDurationSeconds * 1000,
          report: this.#readReport(lease),
        });
      }
    }
    this.#stored = stored;
    return { version, stored, members, tickets };
  }

  #readTable({ metadata: { resourceVersion: version, annotations } }: Lease): StoredTable {
    if (this.#stored.state !== 'absent' && this.#stored.version === version) return this.#stored;
    try {
      const table = decodeTable(annotations?.[TABLE_ANNOTATION] ?? 'null');
      if (table.key !== this.#key) throw new Error(`Its key is ${table.key}, and this replica's is ${this.#key}.`);
      if (table.generation < this.#generation) throw new Error(`Its generation went back from ${this.#generation}.`);
      this.#generation = table.generation;
      return { state: 'valid', table, version };
    } catch (error) {
      return { state: 'invalid', reason: (error as Error).message, version };
    }
  }

  #readReport(lease: Lease): Report {
    const report = this.#reports.get(lease) ?? parseReport(lease.metadata.annotations?.[REPORT_ANNOTATION] ?? '');
    this.#reports.set(lease, report);
    return report;
  }
}

function parseReport(text: string): Report {
  try {
    return reportSchema.parse(JSON.parse(text));
  } catch {
    return UNREADABLE;
  }
}
