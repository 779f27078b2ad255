import { systemClock } from '../../controller/clock.js';
import type { KubeClient } from '../../kube/client.js';
import { jsonCodec, metadataCodec, type WatchEvent } from '../../kube/codec.js';
import { createListWatch, type ListWatch } from '../../kube/list-watch.js';
import type { KubeObject, Resource } from '../../kube/resource.js';
import { messageOf } from '../../process/errors.js';
import type { EventSample, RangeLoad } from '../../run/range-load.js';
import { listGently, patientPage } from './gentle-list.js';
import { LoadTally } from './load-tally.js';

export interface SurveyOptions {
  resource: Resource;
  replicas: number;
  pagesPerSecond: number;
  sampleSeconds: number;
  onProgress(activity: string): void;
}

const REWATCH_PAUSE_MS = 1000;

/** One unsharded list and one short watch, hashed here, so that it works with the gate off. */
export async function surveyLoad(client: KubeClient, options: SurveyOptions, signal: AbortSignal): Promise<RangeLoad> {
  const { resource, replicas, pagesPerSecond, sampleSeconds } = options;
  const tally = new LoadTally(replicas);
  options.onProgress(`Listing ${resource.plural}`);
  const { consistent } = await listGently(
    createListWatch(client, { resource, gzip: true }, jsonCodec()),
    { pagesPerSecond, onObject: ({ metadata }, bytes) => tally.add(metadata, { objects: 1, bytes }) },
    signal,
  );
  options.onProgress(`Sampling events for ${sampleSeconds} s`);
  const source = createListWatch(client, { resource }, metadataCodec());
  const events = await sampleEvents(source, sampleSeconds, tally, signal);
  return { ...tally.result(), consistent, events };
}

async function sampleEvents(
  source: ListWatch<KubeObject>,
  seconds: number,
  tally: LoadTally,
  signal: AbortSignal,
): Promise<EventSample> {
  // From now: the list's own version would replay everything that happened while it was being read.
  let { resourceVersion } = await patientPage(source, { limit: 1 }, signal);
  const counts = { ADDED: 0, MODIFIED: 0, DELETED: 0 };
  const event = (event: WatchEvent<KubeObject>): void => {
    resourceVersion = (event.type === 'BOOKMARK' ? event : event.object.metadata).resourceVersion;
    if (event.type === 'BOOKMARK') return;
    counts[event.type]++;
    tally.add(event.object.metadata, { events: 1 });
  };

  const over = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const sampling = AbortSignal.any([signal, over]);
  try {
    for (;;) {
      await source.watch({ resourceVersion }, { event }, sampling);
      // The server cut it short. What happened since then comes with the next one.
      await systemClock.sleep(REWATCH_PAUSE_MS, sampling);
    }
  } catch (error) {
    signal.throwIfAborted();
    if (over.aborted) {
      return { state: 'sampled', seconds, added: counts.ADDED, modified: counts.MODIFIED, deleted: counts.DELETED };
    }
    tally.forgetEvents();
    return { state: 'unavailable', reason: messageOf(error) };
  }
}
