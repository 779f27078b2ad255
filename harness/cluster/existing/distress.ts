import { setTimeout as sleep } from 'node:timers/promises';
import { distress } from '../../churn/restraint.js';
import { KubeClient } from '../../kube/client.js';
import type { Endpoint } from '../../kube/endpoint.js';
import { messageOf } from '../../process/errors.js';

const INTERVAL_MS = 1000;
const ANSWER_LIMIT_MS = 3000;
const FAILURES_IN_A_ROW = 3;

/** Aborts `broken` once a server has stopped being ready, which includes its reaching etcd. */
export function watchForDistress(servers: readonly Endpoint[], broken: AbortController): AsyncDisposable {
  const stop = new AbortController();
  const watches = servers.map((server) => watch(server, stop.signal).catch((error: unknown) => broken.abort(error)));
  return {
    async [Symbol.asyncDispose]() {
      stop.abort();
      await Promise.all(watches);
    },
  };
}

async function watch(endpoint: Endpoint, signal: AbortSignal): Promise<void> {
  await using client = new KubeClient(endpoint, { connections: 1 });
  let failures = 0;
  while (!signal.aborted) {
    const limit = AbortSignal.timeout(ANSWER_LIMIT_MS);
    try {
      await client.bytes({ path: '/readyz', signal: limit });
      failures = 0;
    } catch (error) {
      const last = limit.aborted ? `no answer in ${ANSWER_LIMIT_MS / 1000} s` : summarise(messageOf(error));
      if (++failures === FAILURES_IN_A_ROW)
        throw distress(`${endpoint.server} failed ${failures} readiness checks in a row (${last})`);
    }
    await sleep(INTERVAL_MS, undefined, { signal }).catch(() => undefined);
  }
}

// A failing /readyz lists all its checks, and marks the failed ones.
function summarise(message: string): string {
  return message.match(/\[-\].*/g)?.join('; ') ?? message.split('\n', 1).join();
}
