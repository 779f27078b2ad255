// Whether a window carried its load, and if not, what gave way.
import { sum } from '../../measure/samples.js';
import type { Window } from '../../run/capacity.js';
import { BUSY_SHARE, EDGE_WRITES, MIN_SHARE_OF_RATE } from '../comparison/rate-check.js';
import { countOf, formatNumber, listOf } from '../format.js';

export interface Bottleneck {
  part: 'API server' | 'etcd' | 'replicas' | 'generator';
  /** The harness or the shared cores set the limit, so the real one is higher. */
  lowerBound: boolean;
  detail: string;
}

/** What the window failed to carry, if anything. */
export function shortfalls(window: Window): string[] {
  const { load, steady, values } = window;
  const failed = steady.writes.refused + steady.writes.unknown;
  return [
    ...(isSlow(window)
      ? [`only ${formatNumber(steady.achievedRate)} of ${formatNumber(load.rate)} writes a second`]
      : []),
    ...(failed > 0 ? [countOf(failed, 'failed write')] : []),
    ...(values['network.bytes.steady'] === undefined ? ['replicas that fell behind'] : []),
  ];
}

export function keptUp(window: Window): boolean {
  return shortfalls(window).length === 0;
}

export function bottleneckOf(
  window: Window & { etcdShare: number | null },
  cores: number,
  writeSeconds: number,
): Bottleneck {
  const { steady, values, busiestReplicaCores, etcdShare } = window;
  const fullReplicaCores = values['controller.cpu.steady'];
  const users: [Bottleneck['part'], number][] = [
    ['API server', values['apiserver.cpu.steady'] ?? 0],
    ['etcd', steady.otherCores.etcd ?? 0],
    ['replicas', fullReplicaCores ?? busiestReplicaCores],
    ['generator', steady.otherCores.writers],
  ];
  const shares = users.flatMap(([part, used]) => (used > 0 ? [`${part} ${used.toFixed(2)}`] : []));
  const found = (part: Bottleneck['part'], lowerBound: boolean, why: string): Bottleneck => ({
    part,
    lowerBound,
    detail: `${why} Cores used, of ${cores}: ${listOf(shares)}.`,
  });

  if (steady.otherCores.writers > BUSY_SHARE) return found('generator', true, 'The writer filled a core.');
  if (sum(users.map(([, used]) => used)) + steady.otherCores.coordinator > cores * BUSY_SHARE) {
    const [largest] = users.reduce((most, user) => (user[1] > most[1] ? user : most));
    return found(largest, true, 'The shared cores ran out, and it was their largest user.');
  }
  // Light watchers share one process, which real replicas would not.
  if (busiestReplicaCores > BUSY_SHARE) {
    return found('replicas', fullReplicaCores === undefined, 'A process of replicas filled a core.');
  }
  // A machine with spare cores on average can still have had none when they were needed.
  const crowded = sum(users.map(([, used]) => used)) > cores / 2;
  const crowding = crowded ? ' Over half of the shared cores were busy, which may be why.' : '';
  if (steady.writes.refused > 0) {
    return found('API server', crowded, `It refused ${countOf(steady.writes.refused, 'write')}.${crowding}`);
  }
  // Healthy writes spend much of their time in etcd too.
  const slowWrites = isSlow(window) || (values['write.latency.p99'] ?? 0) > writeSeconds;
  if (slowWrites && (etcdShare ?? 0) > 0.5)
    return found('etcd', crowded, `Writes spent most of their time waiting for it.${crowding}`);
  return found('API server', crowded, `Writes, events or lists waited in it, and not for etcd.${crowding}`);
}

function isSlow({ load, steady }: Window): boolean {
  return steady.achievedRate + EDGE_WRITES / steady.seconds < load.rate * MIN_SHARE_OF_RATE;
}
