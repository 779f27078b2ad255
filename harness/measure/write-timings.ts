import type { Write } from '../churn/ledger.js';
import { Histogram } from './histogram.js';
import type { Span } from './storm-series.js';

export interface WriteWindow extends Span {
  /** When the replicas were read. What reached them later is missing from their figures. */
  closedMs?: number;
}

/** The writes that were planned in a window, from all writers, as one arm met them. Times run from the planned send. */
export class WriteTimings {
  /** Of the writes through the arm's servers, failed ones included, so that neither a queue nor an error hides a delay. */
  readonly latency = new Histogram();
  failed = 0;
  /** Of the writes that were acknowledged, through any server. */
  readonly lag = new Histogram();
  acknowledged = 0;
  late = 0;
  readonly #window: WriteWindow;
  readonly #target: number;

  constructor(window: WriteWindow, target: number) {
    this.#window = window;
    this.#target = target;
  }

  /** `knownMs` is when the write's owner learnt of it. */
  add({ target, outcome, plannedMs, finishedMs }: Write, knownMs?: number): void {
    const { startMs, endMs, closedMs = Infinity } = this.#window;
    if (plannedMs < startMs || plannedMs >= endMs) return;
    if (target === this.#target) {
      this.latency.add((finishedMs - plannedMs) / 1000);
      if (outcome !== 'acknowledged') this.failed++;
    }
    if (outcome !== 'acknowledged' || knownMs === undefined) return;
    this.acknowledged++;
    this.lag.add((knownMs - plannedMs) / 1000);
    if (knownMs > closedMs) this.late++;
  }
}
