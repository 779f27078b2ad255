import { addAbortListener } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { collectionPath } from '../../kube/resource.js';
import type { ListRequest } from '../../measure/list-latency.js';
import { CannotRunError, InvalidRunError } from '../../process/errors.js';
import { packagePath } from '../../process/package.js';
import type { Batch } from '../../run/loadtest.js';
import { loadtestSchema } from '../../scenario/loadtest-schema.js';
import { formatSelector } from '../../sharding/selector.js';
import { equalShard } from '../../sharding/shard.js';
import type { Stage, StagedArm } from '../trial/stage.js';
import { findK6 } from './find-k6.js';
import { tokenOf, type OpenGenerator } from './generator.js';

const SCRIPT = packagePath('loadtests', 'k6', 'list-latency.ts');
const K6_EXIT = { thresholdBroken: 99, scriptAborted: 108 };
// The share of the time that whole lists take up. Much more, and the test would measure its own queue.
const BUSY_SHARE = 0.5;
const MAX_DEFAULT_RATE = 100;

const metric = z.object({
  values: z.record(z.string(), z.number()),
  thresholds: z.record(z.string(), z.object({ ok: z.boolean() })).default({}),
});
const summarySchema = z.object({ metrics: z.record(z.string(), metric) });

export const openListLatency: OpenGenerator = async ({ workspace, progress, signal }, run) => {
  const k6 = await findK6(workspace, (message) => progress.notify(message), signal);
  run.generator = (await workspace.run('k6', k6, ['--version'], { signal })).split(' ', 2).join(' ').trim();
  const { lists, listRate, listSeconds } = loadtestSchema.parse(run.scenario.loadtest ?? {});
  return {
    batchNames: ['cached', 'consistent', 'paged'],
    async send(kind, stage, arm) {
      run.arrivalRate ??= listRate ?? (await sustainableRate(stage, arm));
      const intervalMs = Math.ceil(1000 / run.arrivalRate);
      return runK6(k6, stage, arm, { kind, intervalMs, lists, thresholdMs: listSeconds * 1000 });
    },
  };
};

async function sustainableRate({ writer }: Stage, { fleet }: StagedArm): Promise<number> {
  const request = fleet.requests[0] as ListRequest;
  const whole: ListRequest = { ...request, filtering: 'client', wire: { ...request.wire, list: 'paged' } };
  // The first is cold.
  const seconds = Math.min(await writer.timeList(whole), await writer.timeList(whole), await writer.timeList(whole));
  return Math.min(MAX_DEFAULT_RATE, Number((BUSY_SHARE / seconds).toPrecision(2)));
}

async function runK6(
  k6: string,
  { rig: { workspace }, start, signal }: Stage,
  { fleet: { requests } }: StagedArm,
  pacing: { kind: string; intervalMs: number; lists: number; thresholdMs: number },
): Promise<Batch> {
  const { endpoint, resource, filtering, wire } = requests[0] as ListRequest;
  const folder = await workspace.folder('k6');
  const [caFile, jobFile, summaryFile] = [
    join(folder, 'ca.pem'),
    join(folder, 'job.json'),
    join(folder, 'summary.json'),
  ];
  const job = {
    ...pacing,
    ...wire,
    url: endpoint.server + collectionPath(resource),
    token: tokenOf(endpoint),
    selectors:
      filtering === 'client'
        ? ['']
        : requests.map(({ key, index, count }) => formatSelector(equalShard(key, index, count))),
    // A cluster has a few objects of some kinds by itself.
    objects: start.objects.length,
    summaryFile,
  };
  await writeFile(caFile, endpoint.ca ?? '');
  await writeFile(jobFile, JSON.stringify(job), { mode: 0o600 });

  // The user's K6_* variables could change the test, or send its results elsewhere.
  const env = { JOB: jobFile, SSL_CERT_FILE: caFile, HOME: folder, PATH: process.env.PATH ?? '' };
  const args = ['run', '--quiet', '--no-usage-report', '--address=', SCRIPT];
  await using child = workspace.spawn('k6', k6, args, { env, inheritEnv: false });
  using _stop = addAbortListener(signal, () => child.signal('SIGKILL'));
  const exit = await child.exited;
  signal.throwIfAborted();
  if (exit.code === K6_EXIT.scriptAborted) throw new InvalidRunError('selector-honoured', child.explain(exit));
  if (exit.code !== 0 && exit.code !== K6_EXIT.thresholdBroken) throw new CannotRunError(child.explain(exit));

  const { metrics } = summarySchema.parse(JSON.parse(await readFile(summaryFile, 'utf8')));
  const { values = {}, thresholds = {} } = metrics.list_duration ?? {};
  const succeeded = values.count ?? 0;
  const seconds = (ms: number | undefined): number | null => (succeeded > 0 && ms !== undefined ? ms / 1000 : null);
  return {
    name: pacing.kind,
    seconds: (pacing.lists * pacing.intervalMs) / 1000,
    succeeded,
    // To k6, a failed request is one that passes this test.
    failed: metrics.http_req_failed?.values.passes ?? 0,
    dropped: metrics.dropped_iterations?.values.count ?? 0,
    p50Seconds: seconds(values.med),
    p99Seconds: seconds(values['p(99)']),
    serverCpuSeconds: null,
    generatorCores: null,
    thresholdHeld: Object.values(thresholds).every(({ ok }) => ok),
  };
}
