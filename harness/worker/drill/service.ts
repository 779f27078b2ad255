// One replica of the reference controller, whose only side effect is to record each version that it reconciles.
import { Registry } from 'prom-client';
import { nowMs } from '../../churn/time.js';
import type { BackoffPolicy } from '../../controller/backoff.js';
import { Controller } from '../../controller/controller.js';
import type { ControllerSettings } from '../../controller/options.js';
import { STANDARD_PARTS, type Parts } from '../../controller/parts.js';
import { includes } from '../../controller/protocol/territory.js';
import { workKey, type Work } from '../../controller/work.js';
import type { Endpoint } from '../../kube/endpoint.js';
import type { KubeObject, ObjectMeta } from '../../kube/resource.js';
import { ownPeakBytes } from '../../measure/os.js';
import { configured } from '../protocol.js';
import type { Service } from '../serve.js';
import { openJournal, type Happening } from './journal.js';
import { Tap } from './tap.js';

interface ControllerConfig {
  endpoint: Endpoint;
  settings: ControllerSettings;
  reconnectBackoff: BackoffPolicy;
  journalPath: string;
}

export interface ControllerReading {
  identity: string;
  holdsLease: boolean;
  selectorGeneration: number;
  /** Its watches are open and none is stalled. */
  isWatching: boolean;
  queued: number;
  inFallback: boolean;
}

export interface ControllerApi {
  /** Answers with the process's id. Nothing reaches the cluster until `start`. */
  configure(config: ControllerConfig): number;
  start(): void;
  /** Answers when it has handed off and left. */
  stop(): Promise<void>;
  read(): ControllerReading | null;
  /** `foreign` counts those outside the ranges that it holds. */
  objects(): { objects: ObjectMeta[]; foreign: number };
  peakBytes(): number;
  expireWatches(): number;
  stallWatches(): number;
  refuseLists(refuses: boolean): void;
  ignoreListBudget(ignores: boolean): void;
  /** The worst pause there is: the process stops itself with the next side effect decided and not yet sent. */
  pauseInNextReconcile(): void;
}

export function controllerService(): Service<ControllerApi> {
  const registry = new Registry();
  const stop = new AbortController();
  let record: ((happening: Happening) => void) | undefined;
  const note = (happening: Happening): void => configured(record)(happening);
  const tap = new Tap(note);
  let controller: Controller | undefined;
  let running: Promise<void> | undefined;
  let pausesNext = false;
  let ignoresBudget = false;

  async function reconcile({ key, deleted, fencingToken: generation, commit }: Work<KubeObject>): Promise<void> {
    if (pausesNext) {
      pausesNext = false;
      note({ type: 'paused' });
      process.kill(process.pid, 'SIGSTOP');
    }
    const sentMs = nowMs();
    note({ type: 'effect', key, deleted, generation, outcome: await commit(), sentMs });
  }

  const observedParts = (reconnectBackoff: BackoffPolicy): Parts => ({
    ...STANDARD_PARTS,
    reconnectBackoff,
    wrapSource: (source) => STANDARD_PARTS.wrapSource(tap.wrap(source)),
    createInformer: ({ takeListTurn, ...options }) =>
      STANDARD_PARTS.createInformer({
        ...options,
        takeListTurn: async (signal) => (ignoresBudget || !takeListTurn ? () => undefined : takeListTurn(signal)),
      }),
  });

  const calls: ControllerApi = {
    configure({ endpoint, settings, reconnectBackoff, journalPath }) {
      record = openJournal(journalPath);
      controller = new Controller(
        endpoint,
        { ...settings, registry, reconcile, onEvent: note },
        observedParts(reconnectBackoff),
      );
      return process.pid;
    },
    start() {
      // A rejection ends the process, which the coordinator reports.
      running = configured(controller).run(stop.signal);
    },
    stop() {
      stop.abort();
      return configured(running);
    },
    read() {
      const { status } = configured(controller);
      if (!status) return null;
      const { identity, holdsLease, selectorGeneration, queued, inFallback } = status;
      return {
        identity,
        holdsLease,
        selectorGeneration,
        queued,
        inFallback,
        isWatching: status.isWatching && !tap.hasStalledWatch,
      };
    },
    objects() {
      const objects = configured(controller)
        .objects()
        .map(({ metadata }) => workKey(metadata, metadata.resourceVersion));
      const { held } = configured(configured(controller).status);
      return { objects, foreign: objects.filter((object) => !includes(held, object)).length };
    },
    peakBytes: ownPeakBytes,
    expireWatches: () => tap.expire(),
    stallWatches: () => tap.stall(),
    refuseLists: (refuses) => void (tap.refusesLists = refuses),
    ignoreListBudget: (ignores) => void (ignoresBudget = ignores),
    pauseInNextReconcile: () => void (pausesNext = true),
  };
  return { calls, registry };
}
