// autocannon never verifies TLS, so it is given only the throwaway token of a cluster that the harness started.
import { addAbortListener } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import autocannon from 'autocannon';
import type { Side } from '../../cluster/provider.js';
import { acceptMetadata } from '../../kube/codec.js';
import { collectionPath, objectPath } from '../../kube/resource.js';
import { ownCpuSeconds } from '../../measure/os.js';
import { growth, percentile } from '../../measure/samples.js';
import { packagePath } from '../../process/package.js';
import type { Batch } from '../../run/loadtest.js';
import type { Stage, StagedArm } from '../trial/stage.js';
import { tokenOf, type OpenGenerator } from './generator.js';

interface Profile {
  method: 'GET' | 'PATCH';
  connections: number;
  headers?: Record<string, string>;
  /** `{n}` differs for each request, since the server skips a write that changes nothing. */
  body?: string;
}

const PROFILES = packagePath('loadtests', 'autocannon', 'throughput.json');
const WARM_UP_SECONDS = 1;

export const openThroughput: OpenGenerator = async (_, run) => {
  const profiles = JSON.parse(await readFile(PROFILES, 'utf8')) as Record<string, Profile>;
  const { version } = createRequire(import.meta.url)('autocannon/package.json') as { version: string };
  run.generator = `autocannon ${version}`;
  let sent = 0;
  return {
    batchNames: Object.keys(profiles),
    async send(name, stage, arm) {
      const saturate = (seconds: number): Promise<Saturated> =>
        cannonade(stage, arm, profiles[name] as Profile, seconds, () => sent++);
      await saturate(WARM_UP_SECONDS);
      await arm.servers.forceCollection();
      const [serverCpuBefore, ownCpuBefore] = [await arm.servers.cpuSeconds(), ownCpuSeconds()];
      const saturated = await saturate(stage.rig.scenario.steadySeconds);
      return {
        name,
        ...saturated,
        dropped: 0,
        generatorCores: (ownCpuSeconds() - ownCpuBefore) / saturated.seconds,
        serverCpuSeconds: growth(serverCpuBefore, await arm.servers.cpuSeconds()) ?? null,
        thresholdHeld: null,
      };
    },
  };
};

type Saturated = Pick<Batch, 'seconds' | 'succeeded' | 'failed' | 'p50Seconds' | 'p99Seconds'>;

async function cannonade(
  { rig, plane, start, signal }: Stage,
  { target }: StagedArm,
  { method, connections, headers, body }: Profile,
  seconds: number,
  nextNumber: () => number,
): Promise<Saturated> {
  const side = plane.sides[target] as Side;
  const { resource } = rig.workload;
  // A read is a list of one object, since lists are where the gate comes in.
  const isRead = method === 'GET';
  const endpoint = isRead ? side.replica : side.writer;
  const paths = start.objects.map((object) =>
    isRead
      ? `${collectionPath(resource, object.namespace)}?fieldSelector=metadata.name%3D${object.name}`
      : objectPath(resource, object),
  );
  // The reply is then small, which matters to a client that holds it as a string.
  const accept = acceptMetadata(isRead ? 'PartialObjectMetadataList' : 'PartialObjectMetadata');
  const setupRequest = (request: autocannon.Request): autocannon.Request => {
    const number = nextNumber();
    return { ...request, path: paths[number % paths.length], body: body?.replace('{n}', String(number)) };
  };
  const options: autocannon.Options = {
    url: endpoint.server,
    connections,
    duration: seconds,
    // It notices the end only when it samples.
    sampleInt: 100,
    method,
    headers: { ...headers, authorization: `Bearer ${tokenOf(endpoint)}`, accept },
    requests: [{ setupRequest }],
  };

  // Its own percentiles come from a histogram of whole milliseconds.
  const latencies: number[] = [];
  const startMs = performance.now();
  const { errors, non2xx } = await new Promise<autocannon.Result>((resolve, reject) => {
    const instance = autocannon(options, (error: Error | null, result) => {
      stopping[Symbol.dispose]();
      if (error) reject(error);
      else resolve(result);
    });
    const stopping = addAbortListener(signal, () => instance.stop());
    instance.on('response', (_client, status, _bytes, ms) => status < 300 && latencies.push(ms / 1000));
  });
  signal.throwIfAborted();
  return {
    seconds: (performance.now() - startMs) / 1000,
    succeeded: latencies.length,
    failed: errors + non2xx,
    p50Seconds: percentile(latencies, 0.5) ?? null,
    p99Seconds: percentile(latencies, 0.99) ?? null,
  };
}
