import { execa, type Result } from 'execa';
import { CannotRunError, InvalidRunError } from './errors.js';
import { signalGroup } from './os-process.js';

export interface SpawnOptions {
  /** Added to the coordinator's own environment, unless `inheritEnv` is false. */
  env?: Record<string, string | undefined> | undefined;
  inheritEnv?: boolean | undefined;
  cwd?: string | undefined;
  /** Written to stdin, which stays open: its end tells the child that the coordinator has gone. */
  input?: string | undefined;
}

interface Plumbing {
  closeStdin?: boolean;
  onStdout?: (text: string) => void;
}

interface Exit {
  /** Completes a sentence that starts with the process's name: "exited with code 1". */
  description: string;
  /** Undefined if it was killed, or never started. */
  code: number | undefined;
}

const TAIL_LENGTH = 16_384;
const QUOTED_LINES = 6;
const QUOTED_LINE_LENGTH = 400;
// A descendant that has left the process group can hold the pipes open for ever.
const PIPE_GRACE_MS = 1000;

/** A child and its descendants. They have a process group of their own, so Ctrl-C reaches only the coordinator. */
export class ManagedProcess implements AsyncDisposable {
  readonly name: string;
  /** Undefined if the program could not be started. */
  readonly pid: number | undefined;
  /** Never rejects. */
  readonly exited: Promise<Exit>;
  /** Of stdout. Rejects if the process ends first. */
  readonly firstLine: Promise<string>;
  /** Aborts if the process ends without having been disposed. */
  readonly crashed: AbortSignal;
  #tail = '';
  #running = true;
  #disposed = false;

  constructor(name: string, command: string, args: readonly string[], options: SpawnOptions & Plumbing) {
    const { env = {}, inheritEnv = true, cwd, input, closeStdin, onStdout } = options;
    const child = execa(command, args, {
      env,
      extendEnv: inheritEnv,
      cwd,
      detached: true,
      buffer: false,
      reject: false,
    });
    this.name = name;
    this.pid = child.pid;
    child.stdout.setEncoding('utf8').on('data', this.#keep);
    child.stderr.setEncoding('utf8').on('data', this.#keep);
    if (onStdout) child.stdout.on('data', onStdout);
    if (input !== undefined) child.stdin.write(input);
    if (closeStdin) child.stdin.end();

    child.once('exit', () => {
      this.signal('SIGKILL');
      this.#running = false;
      setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), PIPE_GRACE_MS).unref();
    });

    const crash = new AbortController();
    this.crashed = crash.signal;
    this.exited = child.then((result) => {
      const exit = { description: describeExit(result), code: result.exitCode };
      if (!this.#disposed) crash.abort(new InvalidRunError('no-unplanned-restart', this.explain(exit)));
      return exit;
    });

    this.firstLine = new Promise((resolve, reject) => {
      let text = '';
      child.stdout.on('data', function collect(chunk: string) {
        text += chunk;
        if (!chunk.includes('\n') && text.length < TAIL_LENGTH) return;
        child.stdout.off('data', collect);
        resolve(text.split(/\r?\n/, 1).join(''));
      });
      void this.exited.then((exit) => reject(new CannotRunError(this.explain(exit))));
    });
    // Most processes are never asked for it.
    this.firstLine.catch(() => undefined);
  }

  /** The end of stdout and stderr, interleaved. */
  outputTail(): string {
    return this.#tail;
  }

  /** For an error message: the name, how it ended, and its last few lines. */
  explain({ description }: Exit): string {
    const lines = this.#tail.split('\n').filter((line) => line.trim() !== '');
    const quoted = lines.slice(-QUOTED_LINES).map((line) => `\n  ${line.slice(0, QUOTED_LINE_LENGTH)}`);
    return `${this.name} ${description}.${quoted.length > 0 ? ` Its output ended:${quoted.join('')}` : ''}`;
  }

  /** Reaches the whole group. Does nothing once the process has ended, since its id may be someone else's by then. */
  signal(name: NodeJS.Signals): void {
    if (this.#running && this.pid !== undefined) signalGroup(this.pid, name);
  }

  /** A planned end. */
  async stop(signal: NodeJS.Signals): Promise<Exit> {
    this.#disposed = true;
    this.signal(signal);
    return this.exited;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop('SIGKILL');
  }

  readonly #keep = (chunk: string): void => {
    this.#tail = (this.#tail + chunk).slice(-TAIL_LENGTH);
  };
}

function describeExit({
  signal,
  exitCode,
  originalMessage,
}: Pick<Result, 'signal' | 'exitCode' | 'originalMessage'>): string {
  if (signal !== undefined) return `was killed by ${signal}`;
  if (exitCode !== undefined) return `exited with code ${exitCode}`;
  return `could not be started (${originalMessage ?? 'no reason given'})`;
}
