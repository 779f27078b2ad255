import type { ListRequest } from '../measure/list-latency.js';
import type { Encoding } from '../scenario/light-schema.js';
import type { WatcherCall } from '../worker/light-watchers.js';
import type { ReplicaApi } from '../worker/replica-service.js';
import { Fleet } from './fleet.js';
import type { Worker } from './launcher.js';

type Host = Worker<'light-watchers'>;

/** A fleet whose replicas all live in one process, which ends with the last of them. */
export function startLightFleet(
  requests: readonly ListRequest[],
  encoding: Encoding,
  launchHost: () => Promise<Host>,
): Promise<Fleet> {
  let starting: Promise<{ host: Host; call: (call: WatcherCall) => Promise<unknown> }> | undefined;
  let started = 0;
  let living = 0;
  return Fleet.start(requests, async () => {
    const watcher = started++;
    living++;
    starting ??= launchHost().then((host) => ({ host, call: batched(host, encoding) }));
    const { host, call } = await starting;
    return {
      api: new Proxy({} as Worker<'replica'>['api'], {
        get:
          (_, name: keyof ReplicaApi) =>
          (...args: unknown[]) =>
            call([watcher, name, args]),
      }),
      async [Symbol.asyncDispose]() {
        living--;
        // When the whole fleet goes, this lets the others be counted out first.
        await Promise.resolve();
        if (living > 0) return host.api.stop(watcher);
        starting = undefined;
        await host[Symbol.asyncDispose]();
      },
    };
  });
}

/** Calls that are made together travel in one request, so that reading a thousand watchers costs little. */
function batched(host: Host, encoding: Encoding): (call: WatcherCall) => Promise<unknown> {
  let calls: WatcherCall[] = [];
  let results: Promise<unknown[]>;
  return async (call) => {
    const position = calls.push(call) - 1;
    if (position === 0) {
      results = Promise.resolve().then(() => {
        const batch = calls;
        calls = [];
        return host.api.callEach(encoding, batch);
      });
    }
    return (await results)[position];
  };
}
