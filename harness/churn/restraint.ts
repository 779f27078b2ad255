// What the writer holds to on a cluster that others depend on.
import { InvalidRunError, messageOf } from '../process/errors.js';
import { ApiError } from '../kube/api-error.js';

export interface Restraint {
  /** The most writes a second while seeding or warming up. */
  burstPerSecond: number;
}

// So that a scenario with little churn does not take an hour to set up.
const MIN_BURST_PER_SECOND = 200;
const RECENT_WRITES = 50;
const MAX_STRAINED = 10;
// Five times Kubernetes' own objective for a write.
const SLOW_WRITE_MS = 5000;

export function restraintFor(ratePerSecond: number): Restraint {
  return { burstPerSecond: Math.max(MIN_BURST_PER_SECOND, ratePerSecond) };
}

export function distress(symptom: string): InvalidRunError {
  return new InvalidRunError('server-healthy', `The load was stopped, because the server showed distress: ${symptom}.`);
}

/** Throws once a fifth of recent writes were throttled, failed in the server, or were very slow. */
export class StrainGauge {
  readonly #recent: boolean[] = [];

  note(elapsedMs: number, error: unknown): void {
    const failed = error !== undefined && (!(error instanceof ApiError) || error.code === 429 || error.code >= 500);
    const strained = failed || elapsedMs > SLOW_WRITE_MS;
    if (this.#recent.push(strained) > RECENT_WRITES) this.#recent.shift();
    if (!strained || this.#recent.filter(Boolean).length < MAX_STRAINED) return;
    const last = failed ? messageOf(error) : `it took ${Math.round(elapsedMs / 1000)} s`;
    throw distress(
      `${MAX_STRAINED} of the last ${this.#recent.length} writes failed or were slow (the latest: ${last})`,
    );
  }
}
