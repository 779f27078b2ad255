import type { Write, WriteType } from '../churn/ledger.js';
import { shareOf } from '../churn/part.js';
import { dealOut } from '../churn/populations.js';
import { versionSlices, type VersionRange } from '../churn/version-log.js';
import type { Workload } from '../churn/workload.js';
import type { Churn } from '../churn/writer.js';
import type { Endpoint } from '../kube/endpoint.js';
import { sum } from '../measure/samples.js';
import { digestOfAll, type Snapshot } from '../measure/snapshot.js';
import type { Remote } from '../worker/protocol.js';
import type { Stretch, WriterApi } from '../worker/writer-service.js';
import type { Launch, Worker } from './launcher.js';
import { startAll } from './start-all.js';
import { WorkerClock } from './worker-clock.js';

/** A stage's writers, as one. They split the objects and the rate, and their times are on the coordinator's clock. */
export class Writers implements AsyncDisposable {
  readonly clocks: WorkerClock[];
  readonly #workers: Worker<'writer'>[];
  readonly #lister: Worker<'writer'>;
  #startVersion = 0;

  /** The first writer also takes lists, as a replica, unless each worker has only one identity. */
  static async start(count: number, launch: Launch, hasOneIdentity = false): Promise<Writers> {
    const names = Array.from({ length: count }, (_, index) => (count === 1 ? 'the writer' : `writer ${index}`));
    const started = await startAll([
      ...names.map((name) => launch('writer', name)),
      ...(hasOneIdentity ? [launch('writer', 'the lister', 'replica')] : []),
    ]);
    return new Writers(started.slice(0, count), (started[count] ?? started[0]) as Worker<'writer'>);
  }

  private constructor(workers: Worker<'writer'>[], lister: Worker<'writer'>) {
    this.#lister = lister;
    this.#workers = workers;
    this.clocks = workers.map(({ api }) => new WorkerClock(() => api.now()));
  }

  async configure(workload: Workload, targets: Endpoint[], { version, objects }: Snapshot): Promise<void> {
    const count = this.#workers.length;
    const hands = dealOut(objects, count);
    this.#startVersion = version;
    await this.#each(async (api, clock, index) => {
      // The version differs whenever the data does, so names never collide with those that an earlier writer left.
      const seed = version * count + index;
      const inventory = { version, objects: hands[index] ?? [] };
      await api.configure({ workload, targets, inventory, seed, part: { index, count } });
      await clock.check();
    });
  }

  async burst(type: WriteType, total: number): Promise<void> {
    await this.#each((api, _, index) => api.burst(type, shareOf(total, { index, count: this.#workers.length })));
  }

  /** Answers when the time is up or `stop` is called, and every write has finished. */
  async churn(churn: Churn): Promise<Stretch> {
    const parts = await this.#each(async (api, clock) => clock.span(await api.churn(churn)));
    return { ...joined(parts), seconds: Math.max(...parts.map(({ seconds }) => seconds)) };
  }

  async stop(): Promise<void> {
    await this.#each((api) => api.stop());
  }

  /** The merged ledger, a slice of versions at a time. No write may be in flight. */
  async *ledger(): AsyncGenerator<{ range: VersionRange; writes: Write[] }> {
    const lastVersion = Math.max(...(await this.#each((api) => api.lastVersion())));
    for (const range of versionSlices(this.#startVersion, lastVersion)) {
      const parts = await this.#each(async (api, clock) => {
        const writes = await api.ledger(range);
        for (const write of writes) {
          write.plannedMs = clock.ours(write.plannedMs);
          write.finishedMs = clock.ours(write.finishedMs);
        }
        return writes;
      });
      yield { range, writes: parts.flat() };
    }
  }

  /** Of the objects that should exist, going by the ledgers. */
  async digest(): Promise<string> {
    return digestOfAll(await this.#each((api) => api.digest()));
  }

  timeList: Remote<WriterApi>['timeList'] = (request) => this.#lister.api.timeList(request);

  survey: Remote<WriterApi>['survey'] = (request, replicaCounts) => this.#lister.api.survey(request, replicaCounts);

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...new Set([...this.#workers, this.#lister])].map((worker) => worker[Symbol.asyncDispose]()));
  }

  #each<Result>(
    act: (api: Remote<WriterApi>, clock: WorkerClock, index: number) => Promise<Result>,
  ): Promise<Result[]> {
    return Promise.all(this.#workers.map(({ api }, index) => act(api, this.clocks[index] as WorkerClock, index)));
  }
}

/** Stretches of churn as one, whose `seconds` are right if they came one after another. */
export function joined(stretches: Stretch[]): Stretch {
  const over = (read: (stretch: Stretch) => number | undefined): number =>
    sum(stretches.map((each) => read(each) ?? 0));
  return {
    startMs: Math.min(...stretches.map(({ startMs }) => startMs)),
    endMs: Math.max(...stretches.map(({ endMs }) => endMs)),
    seconds: over(({ seconds }) => seconds),
    planned: over(({ planned }) => planned),
    cpuSeconds: over(({ cpuSeconds }) => cpuSeconds),
    outcomes: (stretches[0]?.outcomes ?? []).map((_, target) => ({
      acknowledged: over(({ outcomes }) => outcomes[target]?.acknowledged),
      refused: over(({ outcomes }) => outcomes[target]?.refused),
      unknown: over(({ outcomes }) => outcomes[target]?.unknown),
    })),
    firstFailure: stretches.find(({ firstFailure }) => firstFailure)?.firstFailure,
  };
}
