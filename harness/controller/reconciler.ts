import type { KubeObject } from '../kube/resource.js';
import { backoffMs, type BackoffPolicy } from './backoff.js';
import type { EffectOutcome } from './effects/effect-store.js';
import type { Environment } from './environment.js';
import type { Member } from './protocol/member.js';
import { includes } from './protocol/territory.js';
import { WorkQueue } from './work-queue.js';
import type { WorkItem } from './work.js';

const RETRY_BACKOFF: BackoffPolicy = { initialMs: 50, maxMs: 30_000 };

interface Terms {
  member: Member;
  /** No work starts after this aborts. */
  closed: AbortSignal;
  /** Work in progress is told to stop. */
  ended: AbortSignal;
  onFinished: () => void;
}

/** A queue that calls the user's `reconcile` when, and only when, the protocol allows it. */
export function createReconciler<T extends KubeObject>(
  { settings, parts: { clock }, effects, metrics, reconcile, onError }: Environment<T>,
  { member, closed, ended, onFinished }: Terms,
): WorkQueue<WorkItem<T>> {
  async function run({ metadata: key, ...state }: WorkItem<T>, waitedMs: number): Promise<void> {
    const { generation } = member.orders;
    const commit = async (value?: unknown): Promise<EffectOutcome> => {
      const outcome = await effects.apply({ ...key, deleted: state.deleted, generation, value });
      metrics.effects.inc({ outcome });
      return outcome;
    };
    metrics.queueWait.observe(waitedMs / 1000);
    try {
      await reconcile({ ...state, key, fencingToken: generation, signal: ended, commit });
      metrics.reconciles.inc({ result: 'done' });
    } catch (error) {
      metrics.reconciles.inc({ result: 'failed' });
      onError(
        new Error(`Reconciling ${key.namespace ?? ''}/${key.name} failed, and will be retried.`, { cause: error }),
      );
      throw error;
    }
  }

  return new WorkQueue({
    concurrency: settings.concurrency,
    // The clock is read at every start, because the process may have been stopped since the last one.
    isOpen: () => !closed.aborted && member.holdsLease(clock.nowMs()),
    mayStart: ({ metadata }) => includes(member.orders.serving, metadata),
    isWanted: ({ metadata }) => includes(member.orders.held, metadata) || includes(member.orders.incoming, metadata),
    run,
    backOff: (failures, error) =>
      clock.sleep(backoffMs(RETRY_BACKOFF, failures, error, Math.random), closed).catch(() => undefined),
    nowMs: () => clock.nowMs(),
    onFinished,
  });
}
