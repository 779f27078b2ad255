// `npm run perf [group...]`: shardbench against its peers, as ratios measured side by side on one real API server.
import { packagePath } from '../../harness/process/package.js';
import { benchRows } from './bench.js';
import { informerRows } from './informers.js';
import { lightWatcherRows } from './light-watchers.js';
import { formatRow, meetsTarget, type Row } from './row.js';
import { scriptSignal } from '../script.js';
import { writerRows } from './writers.js';

const GROUPS: Record<string, (signal: AbortSignal) => Promise<Row[]>> = {
  writer: writerRows,
  informer: informerRows,
  'informer-typical-pod': (signal) => informerRows(signal, packagePath('scripts/perf/typical-pod.yaml')),
  'light-watchers': lightWatcherRows,
  bench: benchRows,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS);
const signal = scriptSignal();
for (const name of chosen) {
  const measure = GROUPS[name];
  if (!measure) throw new Error(`${name} is not one of ${Object.keys(GROUPS).join(', ')}.`);
  console.log(`\n${name}`);
  for (const row of await measure(signal)) {
    console.log(formatRow(row));
    if (!meetsTarget(row)) process.exitCode = 1;
  }
}
