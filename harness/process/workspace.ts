import { rmSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CannotRunError, messageOf } from './errors.js';
import { ManagedProcess, type SpawnOptions } from './managed-process.js';
import { birthmark, pidNamespace } from './os-process.js';
import { addEntry, WORKSPACE_PREFIX, type External } from './record.js';

export type { ManagedProcess };

/** Here stdin is closed after `input`. */
interface RunOptions extends SpawnOptions {
  signal?: AbortSignal | undefined;
  deadlineMs?: number | undefined;
}

const DISPOSAL_DEADLINE_MS = 10_000;
const REMOVAL = { recursive: true, force: true, maxRetries: 3 };

/** A run's private folder and its processes. Nothing in it outlives disposal, or `cleanStrays` after a SIGKILL. */
export class Workspace implements AsyncDisposable {
  readonly directory: string;
  readonly #children = new Set<ManagedProcess>();
  readonly #externals = new Set<External>();
  #disposed = false;

  static async create(): Promise<Workspace> {
    try {
      return new Workspace(await mkdtemp(resolve(tmpdir(), WORKSPACE_PREFIX)));
    } catch (error) {
      throw new CannotRunError(`Cannot make a temporary folder (${messageOf(error)}). Set TMPDIR to a writable one.`);
    }
  }

  private constructor(directory: string) {
    this.directory = directory;
    const { pid } = process;
    addEntry(directory, { type: 'owner', pid, birthmark: birthmark(pid), pidNamespace: pidNamespace() });
    process.once('exit', this.#abandon);
  }

  /** A new, empty, private folder. */
  folder(name: string): Promise<string> {
    return mkdtemp(join(this.directory, `${name}-`));
  }

  spawn(name: string, command: string, args: readonly string[], options: SpawnOptions = {}): ManagedProcess {
    return this.#start(name, command, args, options);
  }

  /** Runs a program to its end and gives its stdout. Any exit code but 0 is a `CannotRunError`. */
  async run(name: string, command: string, args: readonly string[], options: RunOptions = {}): Promise<string> {
    const { signal, deadlineMs } = options;
    signal?.throwIfAborted();
    let stdout = '';
    const child = this.#start(name, command, args, {
      ...options,
      closeStdin: true,
      onStdout: (text) => (stdout += text),
    });
    const deadline = deadlineMs === undefined ? undefined : AbortSignal.timeout(deadlineMs);
    const kill = (): void => child.signal('SIGKILL');
    for (const limit of [signal, deadline]) limit?.addEventListener('abort', kill);
    const exit = await child.exited;
    signal?.removeEventListener('abort', kill);
    signal?.throwIfAborted();
    if (exit.code === 0) return stdout;
    throw new CannotRunError(
      child.explain(deadline?.aborted ? { ...exit, description: 'did not finish in time' } : exit),
    );
  }

  /** Leaves `external` for `cleanStrays`, unless the function returned is called once it has been dealt with. */
  track(external: External): () => void {
    const forget = addEntry(this.directory, { type: 'external', ...external });
    this.#externals.add(external);
    return () => {
      this.#externals.delete(external);
      forget();
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#disposed = true;
    await Promise.race([
      Promise.all([...this.#children].map((child) => child.stop('SIGKILL'))),
      sleep(DISPOSAL_DEADLINE_MS, undefined, { ref: false }),
    ]);
    // The record is the only way to find what could not be removed.
    if (this.#children.size + this.#externals.size === 0) await rm(this.directory, REMOVAL);
    process.off('exit', this.#abandon);
  }

  #start(...parameters: ConstructorParameters<typeof ManagedProcess>): ManagedProcess {
    const [name] = parameters;
    if (this.#disposed) throw new Error(`Cannot start ${name}: the run has ended.`);
    const child = new ManagedProcess(...parameters);
    const { pid } = child;
    if (pid === undefined) return child;
    this.#children.add(child);
    void child.exited.then(() => this.#children.delete(child));
    // On a full disk this throws, and disposal still has the child.
    const forget = addEntry(this.directory, { type: 'process', name, pid, birthmark: birthmark(pid) });
    void child.exited.then(forget);
    return child;
  }

  /** For an exit that skips disposal, such as an uncaught error. */
  readonly #abandon = (): void => {
    for (const child of this.#children) child.signal('SIGKILL');
    if (this.#externals.size === 0) rmSync(this.directory, REMOVAL);
  };
}
