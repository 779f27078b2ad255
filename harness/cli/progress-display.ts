import { createInterface } from 'node:readline/promises';
import ora from 'ora';
import type { Progress } from '../experiment/progress.js';
import { formatDuration } from '../report/format.js';

const REDRAW_MS = 1000;
// Without a terminal, a long step is repeated this often, so that a log shows signs of life.
const REPEAT_LINE_MS = 15_000;

/** On stderr: one live line in a terminal, and plain lines anywhere else. */
export class ProgressDisplay implements Progress, Disposable {
  // A slow spinner, because the harness shares its cores with what it measures.
  readonly #spinner = ora({
    interval: REDRAW_MS / 2,
    discardStdin: false,
    // ora loops for ever on a terminal with no width, as `script` and some CI runners give it.
    ...(process.stderr.columns === 0 && { isEnabled: false }),
  });
  readonly #timer = setInterval(() => this.#draw(), this.#spinner.isEnabled ? REDRAW_MS : REPEAT_LINE_MS);
  #label: string | undefined;
  #endMs: number | undefined;

  step(label: string): void {
    this.#label = label;
    this.#timer.refresh();
    this.#draw();
  }

  expect(secondsLeft: number): void {
    this.#endMs = performance.now() + secondsLeft * 1000;
  }

  notify(message: string): void {
    this.#spinner.clear();
    console.error(message);
  }

  async ask(question: string, signal: AbortSignal): Promise<boolean | undefined> {
    if (!process.stdin.isTTY) return undefined;
    this.#label = undefined;
    this.#spinner.stop();
    process.stderr.write(`${question} [y/N] `);
    const lines = createInterface({ input: process.stdin, signal });
    const answer = await lines[Symbol.asyncIterator]().next();
    lines.close();
    signal.throwIfAborted();
    return !answer.done && /^y(es)?$/i.test(answer.value.trim());
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    this.#spinner.stop();
  }

  #draw(): void {
    if (this.#label === undefined) return;
    const line = this.#endMs === undefined ? this.#label : `${this.#label} (${timeLeft(this.#endMs)})`;
    if (this.#spinner.isEnabled) this.#spinner.start(line);
    else console.error(line);
  }
}

function timeLeft(endMs: number): string {
  const seconds = (endMs - performance.now()) / 1000;
  return seconds >= 1 ? `about ${formatDuration(seconds)} left` : 'past the estimate';
}
