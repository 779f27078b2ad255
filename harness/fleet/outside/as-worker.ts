import { nowMs } from '../../churn/time.js';
import type { Worker } from '../launcher.js';
import type { OutsideReplica } from './replica.js';

/** One life of the user's process, behind the calls that a trial makes on any replica. */
export function asWorker(replica: OutsideReplica): Worker<'replica'> {
  const { proxy } = replica;
  return {
    api: {
      async sync() {
        const startMs = nowMs();
        await replica.start();
        await replica.listing(startMs, 'never-synced');
        if (replica.starts === 1) await replica.settle();
        await replica.mature();
        // It may have begun to watch further namespaces meanwhile.
        return replica.listing(startMs, 'never-synced');
      },
      async read() {
        const { cpuSeconds = null, peakBytes = null } = replica.usage() ?? {};
        const { bytesReceived, objects, stats } = await proxy.read();
        return { bytesReceived, cpuSeconds, peakBytes, objects, stats };
      },
      settledBytes: () => Promise.resolve(replica.usage()?.residentBytes ?? null),
      async expire() {
        const startMs = nowMs();
        await proxy.expire();
        // The proxy itself reports a server that sends no 410, and a controller that lists without waiting for one.
        return { ...(await replica.listing(startMs, 'no-relist-after-410')), expired: true };
      },
      stopTrace: proxy.stopTrace,
      digest: proxy.digest,
      objects: proxy.objects,
      history: proxy.history,
      deliveries: proxy.deliveries,
      // It and its proxy run on this machine.
      now: () => Promise.resolve(nowMs()),
    },
    [Symbol.asyncDispose]: () => replica.kill(),
  };
}
