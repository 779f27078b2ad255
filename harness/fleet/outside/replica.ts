import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../../churn/time.js';
import type { Certificates } from '../../cluster/local/secrets.js';
import { bearer, type Endpoint } from '../../kube/endpoint.js';
import { treeUsage, type TreeUsage } from '../../measure/process-tree.js';
import { CannotRunError } from '../../process/errors.js';
import type { ManagedProcess, Workspace } from '../../process/workspace.js';
import type { ConductFinding, ConductKind } from '../../run/own-controller.js';
import type { Remote } from '../../worker/protocol.js';
import type { ProxyApi, ProxyConfig } from '../../worker/proxy/service.js';
import type { Listing } from '../../worker/replica.js';
import type { Launch, Supervision, Worker } from '../launcher.js';
import { commandFor, furnishHome, type Access, type Command, type Home } from './command.js';
import { ControllerFailure } from './failure.js';
import { lastWords } from './last-words.js';

export interface ReplicaPlan {
  /** "replica 2 of server-side". */
  name: string;
  command: Command;
  place: { index: number; count: number; selector: string };
  proxy: Omit<ProxyConfig, 'token' | 'tls'>;
  /** The kubeconfig's default. */
  namespace: string;
  syncSeconds: number;
}

export interface Surroundings {
  workspace: Workspace;
  launch: Launch;
  supervision: Supervision;
  /** The controller gets the key of the second only. */
  certificates: { proxy: Certificates; serving: Certificates };
}

const POLL_MS = 50;
// client-go takes a watch that ends within a second for a fault, and would then list again with no 410.
const MIN_WATCH_AGE_MS = 1100;
const CALM = { ms: 500, maxCores: 0.25 };

/** One place in the fleet of the user's controller: its proxy, and whichever process is behind that. */
export class OutsideReplica implements AsyncDisposable {
  readonly plan: ReplicaPlan;
  /** The proxy, as the controller reaches it. */
  readonly endpoint: Endpoint;
  /** Those that its traffic does not show. */
  readonly findings: ConductFinding[] = [];
  starts = 0;
  readonly #proxy: Worker<'proxy'>;
  readonly #home: Home;
  readonly #secrets: string[];
  readonly #surroundings: Surroundings;
  #process: ManagedProcess | undefined;

  static async create(plan: ReplicaPlan, surroundings: Surroundings): Promise<OutsideReplica> {
    const { workspace, launch, certificates } = surroundings;
    const proxy = await launch('proxy', `the proxy of ${plan.name}`);
    try {
      const token = randomBytes(32).toString('hex');
      const { ca, ...tls } = certificates.proxy;
      const server = `https://127.0.0.1:${await proxy.api.configure({ ...plan.proxy, token, tls })}`;
      const access = { server, ca, token, namespace: plan.namespace };
      const home = await furnishHome(await workspace.folder('controller'), access, certificates.serving);
      return new OutsideReplica(plan, surroundings, proxy, home, access);
    } catch (error) {
      await proxy[Symbol.asyncDispose]();
      throw error;
    }
  }

  private constructor(
    plan: ReplicaPlan,
    surroundings: Surroundings,
    proxy: Worker<'proxy'>,
    home: Home,
    { server, ca, token }: Access,
  ) {
    this.plan = plan;
    this.endpoint = { server, ca, credentials: bearer(token) };
    this.#surroundings = surroundings;
    this.#proxy = proxy;
    this.#home = home;
    this.#secrets = [token, ...Object.values(plan.command.env)];
  }

  get proxy(): Remote<ProxyApi> {
    return this.#proxy.api;
  }

  get isRunning(): boolean {
    return this.#process !== undefined;
  }

  usage(): TreeUsage | undefined {
    return treeUsage(this.#process?.pid);
  }

  async start(): Promise<void> {
    const { workspace, supervision } = this.#surroundings;
    const { name, command, place } = this.plan;
    this.starts++;
    await this.proxy.reset();
    const { words, env, directory } = await commandFor(command, this.#home, place);
    const [program = '', ...args] = words;
    const child = (this.#process = workspace.spawn(name, program, args, { env, inheritEnv: false, cwd: directory }));
    if (child.pid === undefined) {
      throw new CannotRunError(
        `${program} ${(await child.exited).description} in ${directory ?? '.'}. Build it first, or correct the command.`,
      );
    }
    const report = async (): Promise<never> => this.#fail('controller-crashed', (await child.exited).description);
    child.crashed.addEventListener(
      'abort',
      () => void report().catch((error: unknown) => supervision.onCrash(error as Error)),
    );
  }

  async kill(): Promise<void> {
    await this.#process?.stop('SIGKILL');
    this.#process = undefined;
  }

  /** Waits for a list that ends after `startMs`, and for its watch. `kind` is the finding if they do not come. */
  async listing(startMs: number, kind: 'never-synced' | 'no-relist-after-410'): Promise<Listing> {
    const { syncSeconds, proxy } = this.plan;
    for (;;) {
      const reading = await this.proxy.read();
      if (reading.current && reading.current.listedMs >= startMs) return { startMs, endMs: reading.current.listedMs };
      if (nowMs() > startMs + syncSeconds * 1000) {
        await this.#fail(
          kind,
          `did not list and watch ${proxy.resource} within ${syncSeconds} s (controller.syncSeconds)`,
        );
      }
      await this.#sleep(POLL_MS);
    }
  }

  /** Waits until its watch can be expired. */
  async mature(): Promise<void> {
    const { current } = await this.proxy.read();
    await this.#sleep((current?.watchingSinceMs ?? nowMs()) + MIN_WATCH_AGE_MS - nowMs());
  }

  /** Waits for the work that its first list gave it. Nobody else may be writing. */
  async settle(): Promise<void> {
    const { name, syncSeconds } = this.plan;
    for (const deadlineMs = nowMs() + syncSeconds * 1000; nowMs() < deadlineMs;) {
      const [fromMs, cpuBefore] = [nowMs(), this.usage()?.cpuSeconds ?? 0];
      await this.#sleep(CALM.ms);
      const cores = (((this.usage()?.cpuSeconds ?? 0) - cpuBefore) * 1000) / CALM.ms;
      if (cores <= CALM.maxCores && (await this.proxy.read()).lastWriteMs < fromMs) return;
    }
    this.findings.push({
      kind: 'never-settled',
      detail: `${name} was still busy ${syncSeconds} s after its sync, so that work is in its steady figures. Raise controller.syncSeconds.`,
    });
  }

  /** `what` completes a sentence that starts with the replica's name. */
  async explain(what: string): Promise<string> {
    const words = lastWords(await this.proxy.read(), this.#process?.outputTail() ?? '', this.#secrets);
    return `${this.plan.name} ${what}.${words}`;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.kill();
    await this.#proxy[Symbol.asyncDispose]();
  }

  async #fail(kind: ConductKind, what: string): Promise<never> {
    throw new ControllerFailure([{ kind, detail: await this.explain(what) }]);
  }

  #sleep(ms: number): Promise<void> {
    return sleep(Math.max(0, ms), undefined, { signal: this.#surroundings.supervision.signal });
  }
}
