// Parts of a report that read the same for every kind of run.
import type { Envelope, Verdict } from '../run/envelope.js';
import { VERDICT_TONES, type Checks } from './assessment.js';
import type { Block, Status, Table, Text } from './document.js';
import { capitalised, countOf, formatCommand, formatDate, formatDuration, formatValue } from './format.js';

/** Ends a sentence: "on local control plane (Kubernetes v1.37.2)". */
export function onCluster({ cluster }: Envelope): string {
  if (!cluster) return 'before the cluster was ready';
  return `on ${cluster.kind === 'local' ? 'a ' : ''}${cluster.name} (Kubernetes ${cluster.serverVersion})`;
}

export function runFacts({ id, startedAt, elapsedSeconds, tool, host, cluster }: Envelope): [string, Text][] {
  const flags = cluster?.apiServerFlags.flatMap((flag) => [' ', { code: flag }]) ?? [];
  const machine = `${host.cpuModel}, ${countOf(host.cores, 'core')}, ${formatValue(host.memoryBytes, 'bytes')}`;
  return [
    ['Run', [{ code: id }, `, ${formatDate(startedAt)}, took ${formatDuration(elapsedSeconds)}`]],
    [
      'Cluster',
      cluster
        ? [`${cluster.name}, kube-apiserver ${cluster.serverVersion}`, ...flags]
        : 'it was not ready when the run ended',
    ],
    ['Machine', `${machine}, ${host.platform} ${host.arch}`],
    ['Tool', `shardbench ${tool.version} on Node ${tool.node}`],
  ];
}

export function checksTable(checks: Checks): Table {
  return {
    type: 'table',
    columns: ['Check', 'Result', 'Evidence'],
    rows: Object.entries(checks).map(([name, { ok, detail }]) => [
      { code: name },
      ok ? { status: 'OK', tone: 'good' } : { status: 'Failed', tone: 'bad' },
      detail,
    ]),
  };
}

export function commandBlock(runs: readonly Envelope[]): Block {
  return { type: 'code', text: runs.map(({ command }) => formatCommand(['shardbench', ...command])).join('\n') };
}

export function verdictStatus(verdict: Verdict | null): Status {
  return verdict
    ? { status: capitalised(verdict), tone: VERDICT_TONES[verdict] }
    : { status: 'No verdict', tone: 'neutral' };
}
