// Many replicas in one process, each on its own connection, that read only who each object is. They load the API
// server as real replicas do, and say nothing of a controller's CPU or memory.
import { Registry } from 'prom-client';
import { identityCodec } from '../kube/identity-codec.js';
import { protobufIdentityCodec } from '../kube/protobuf-codec.js';
import { ownCpuSeconds } from '../measure/os.js';
import type { Encoding } from '../scenario/light-schema.js';
import { houseReplica, type ReplicaApi } from './replica-service.js';
import type { Service } from './serve.js';

export type WatcherCall = [watcher: number, name: keyof ReplicaApi, args: unknown[]];

export interface LightWatchersApi {
  /** Makes the calls at once. A watcher exists from its first call. */
  callEach(encoding: Encoding, calls: WatcherCall[]): Promise<unknown[]>;
  /** Drops a watcher's connections. */
  stop(watcher: number): Promise<void>;
}

const CODECS = { json: identityCodec(), protobuf: protobufIdentityCodec() };

export function lightWatchersService(scratchFolder: string): Service<LightWatchersApi> {
  const watchers = new Map<number, ReturnType<typeof houseReplica>>();
  const callsOf = (watcher: number, encoding: Encoding): ReplicaApi => {
    const housed =
      watchers.get(watcher) ??
      houseReplica({
        scratchFolder,
        codec: CODECS[encoding],
        costs: () => ({ cpuSeconds: null, peakBytes: null, sharedCpuSeconds: ownCpuSeconds() }),
        settledBytes: () => null,
      });
    watchers.set(watcher, housed);
    return housed.calls;
  };
  const calls: LightWatchersApi = {
    callEach: (encoding, batch) =>
      Promise.all(
        batch.map(([watcher, name, args]): unknown =>
          (callsOf(watcher, encoding)[name] as (...given: unknown[]) => unknown)(...args),
        ),
      ),
    async stop(watcher) {
      await watchers.get(watcher)?.current()?.[Symbol.asyncDispose]();
      watchers.delete(watcher);
    },
  };
  return { calls, registry: new Registry() };
}
