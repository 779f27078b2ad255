import { setTimeout as sleep } from 'node:timers/promises';
import { KubeClient } from '../kube/client.js';
import type { Endpoint } from '../kube/endpoint.js';
import { CannotRunError, messageOf } from '../process/errors.js';

const POLL_MS = 50;
// A server fills its watch cache first, which for a million objects takes minutes.
const DEADLINE_SECONDS = 600;

/** Tries `attempt` until it no longer throws. `what` completes "Gave up waiting for". */
export async function retryUntil<Value>(
  what: string,
  attempt: () => Promise<Value>,
  signal: AbortSignal,
  deadlineSeconds = DEADLINE_SECONDS,
  pollMs = POLL_MS,
): Promise<Value> {
  const deadlineMs = performance.now() + deadlineSeconds * 1000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (performance.now() > deadlineMs) {
        throw new CannotRunError(`Gave up waiting for ${what} after ${deadlineSeconds} s: ${messageOf(error)}`);
      }
    }
    await sleep(pollMs);
  }
}

export async function waitUntilReady(name: string, admin: Endpoint, signal: AbortSignal): Promise<void> {
  await using client = new KubeClient(admin);
  await retryUntil(`${name} to be ready`, () => client.bytes({ path: '/readyz', signal }), signal);
}
