import { setTimeout as sleep } from 'node:timers/promises';
import { KubeClient } from '../../kube/client.js';
import { sumOf } from '../../measure/prometheus.js';
import { parseScrape } from '../../measure/scrape.js';
import { InvalidRunError } from '../../process/errors.js';
import type { ApiServer } from '../provider.js';
import { GATE } from '../versions.js';

const QUIET_MS = 3000;
// client-go's longest back-off is a minute.
const MOST_ROUNDS = 20;

/**
 * Checks the gate, since kind drops a patch that it cannot apply. Then waits for the cluster's own controllers to stop
 * coming back: each lists everything again when it does, which must not fall in a measured window.
 */
export async function verifyAndSettle(
  { name, endpoint }: ApiServer,
  gate: boolean,
  signal: AbortSignal,
): Promise<void> {
  await using client = new KubeClient(endpoint);
  const readMetrics = async (): Promise<string> =>
    (await client.bytes({ path: '/metrics', accept: 'text/plain', signal })).toString();

  const metrics = await readMetrics();
  if (parseScrape(metrics).gate !== gate) {
    throw new InvalidRunError('gate-state', `${GATE} should be ${gate ? 'on' : 'off'} on ${name}, and is not.`);
  }

  let watches = countWatches(metrics);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    await sleep(QUIET_MS, undefined, { signal });
    const before = watches;
    watches = countWatches(await readMetrics());
    if (watches <= before) return;
  }
}

function countWatches(metrics: string): number {
  return sumOf(metrics, 'apiserver_longrunning_requests', { verb: 'WATCH' }) ?? 0;
}
