// One worker in a running Pod, reached through the API server's pod proxy. A request that stays open ties their lives
// together, as standard input does for a local worker: each side learns from its closing that the other has gone.
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../../churn/time.js';
import { hasCode } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { objectPath, PODS } from '../../kube/resource.js';
import { CannotRunError, InvalidRunError, messageOf } from '../../process/errors.js';
import type { WorkerKind } from '../../worker/kinds.js';
import { KEEP_ALIVE_MS, LIFELINE_PATH, POD_PORT } from '../../worker/pod/contract.js';
import type { Supervision, Worker } from '../launcher.js';
import { post, remote, type WorkerAddress } from '../remote.js';
import type { Pod } from './pod-status.js';
import { POLL_MS, type StartedJob } from './started-job.js';

interface Posting {
  name: string;
  pod: Pod;
  job: StartedJob;
  client: KubeClient;
  token: string;
}

const LISTENING_LIMIT_MS = 30_000;
const SILENCE_LIMIT_MS = 3 * KEEP_ALIVE_MS;
// A kubelet reports a container's end within a second or two.
const REPORT_LIMIT_MS = 10_000;

/** `runtime` is its version of Node. */
export async function attach(
  posting: Posting,
  supervision: Supervision,
): Promise<Worker<WorkerKind> & { runtime: string }> {
  const { name, pod, job, client, token } = posting;
  const proxy = `${objectPath(PODS, pod.metadata)}:${POD_PORT}/proxy`;
  const address: WorkerAddress = {
    name,
    token,
    dispatcher: { request: (request) => client.forward({ ...request, path: proxy + request.path }) },
  };
  const disposal = new AbortController();
  const signal = AbortSignal.any([supervision.signal, disposal.signal]);
  const lifeline = await openLifeline(address, posting, signal);
  const [runtime] = (await once(lifeline, 'data')) as [Buffer];

  let reported: Promise<void> | undefined;
  const report = async (symptom: string): Promise<void> => {
    const end = await awaitEnd(posting, signal);
    if (signal.aborted) return;
    const what = end ?? `was cut off (${symptom}). The cluster reports nothing amiss with the Pod.`;
    supervision.onCrash(new InvalidRunError('no-unplanned-restart', `${describe(posting)} ${what}`));
  };
  const explain = (symptom: string): Promise<void> => (reported ??= report(symptom));
  void whenBroken(lifeline).then(explain);
  return {
    runtime: runtime.toString().trim(),
    api: remote({ ...address, explain: (error) => explain(messageOf(error)) }, signal),
    async [Symbol.asyncDispose]() {
      disposal.abort();
      // In case something on the way keeps the lifeline open.
      await job.deletePod(pod);
    },
  };
}

async function openLifeline(address: WorkerAddress, posting: Posting, signal: AbortSignal): Promise<Readable> {
  for (const limitMs = nowMs() + LISTENING_LIMIT_MS; ;) {
    try {
      return await post(address, LIFELINE_PATH, [], signal);
    } catch (error) {
      const end = await posting.job.endOf(posting.pod);
      if (end) throw new CannotRunError(`${describe(posting)} ${end}`);
      // The proxy's answers while the worker is not yet listening, or this server has not yet seen its address.
      if (!hasCode(error, 400, 404, 500, 502, 503) || nowMs() > limitMs)
        throw new CannotRunError(
          `${describe(posting)} runs, but cannot be reached through the API server's pod proxy on port ${POD_PORT}. ` +
            `Is a firewall or a NetworkPolicy in the way? ${messageOf(error)}`,
        );
    }
    await sleep(POLL_MS, undefined, { signal });
  }
}

/** Resolves with the symptom. A node that has lost power closes nothing, so silence counts too. */
function whenBroken(lifeline: Readable): Promise<string> {
  return new Promise((resolve) => {
    const silence = setTimeout(resolve, SILENCE_LIMIT_MS, `silent for ${SILENCE_LIMIT_MS / 1000} s`).unref();
    lifeline.on('data', () => silence.refresh());
    lifeline.on('error', (error) => resolve(error.message));
    lifeline.once('close', () => {
      clearTimeout(silence);
      resolve('its connection closed');
    });
  });
}

async function awaitEnd({ job, pod }: Posting, signal: AbortSignal): Promise<string | undefined> {
  const limit = sleep(REPORT_LIMIT_MS, undefined, { ref: false });
  const poll = async (): Promise<string | undefined> => {
    for (const limitMs = nowMs() + REPORT_LIMIT_MS; !signal.aborted && nowMs() < limitMs;) {
      const end = await job.endOf(pod).catch(() => undefined);
      if (end) return end;
      await sleep(POLL_MS);
    }
    return undefined;
  };
  // The API server may be what has gone, and then a poll can hang.
  return Promise.race([poll(), limit]);
}

function describe({ name, pod: { metadata, spec } }: Posting): string {
  return `${name} (Pod ${metadata.name} on ${String(spec.nodeName)})`;
}
