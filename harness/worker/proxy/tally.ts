import { nowMs } from '../../churn/time.js';
import type { ResourceTraffic } from '../../run/own-controller.js';
import { describeRequest, isWrite, selectorOf, type ApiRequest } from './api-request.js';
import { objectKey } from './delivered.js';

export interface Tallied {
  resources: ResourceTraffic[];
  /** Requests by the code of their answer, if that was an error. */
  refusals: Record<number, number>;
  forbidden: string[];
  /** By namespace/name: how often it asked for a Lease, and those that it has written. */
  leases: { asked: Record<string, number>; written: string[] };
  /** Leases aside, which are renewed for ever. */
  lastWriteMs: number;
}

const LEASES = 'leases.coordination.k8s.io';
const OTHER_PATHS = '(discovery and other paths)';

/** Counts all of a replica's requests, for every resource. */
export class Tally {
  readonly #resources = new Map<string, ResourceTraffic>();
  readonly #refusals: Record<number, number> = {};
  readonly #forbidden = new Set<string>();
  readonly #leasesAsked: Record<string, number> = {};
  readonly #leasesWritten = new Set<string>();
  #lastWriteMs = 0;

  /** Returns the resource's totals, for the body's bytes to be added to. */
  answered(request: ApiRequest, code: number): ResourceTraffic {
    const name = request.resource ?? OTHER_PATHS;
    const traffic = this.#resources.get(name) ?? {
      name,
      watched: false,
      sharded: false,
      bytes: 0,
      writes: 0,
      conflicts: 0,
    };
    this.#resources.set(name, traffic);
    traffic.watched ||= request.verb === 'watch';
    traffic.sharded ||= selectorOf(request) !== '';
    if (isWrite(request)) traffic.writes++;
    if (code === 409) traffic.conflicts++;
    if (code >= 400) this.#refusals[code] = (this.#refusals[code] ?? 0) + 1;
    if (code === 403) this.#forbidden.add(describeRequest(request));
    if (name === LEASES) this.#noteLease(request, code);
    else if (isWrite(request)) this.#lastWriteMs = nowMs();
    return traffic;
  }

  refusedHere(request: ApiRequest, why: string): void {
    this.#forbidden.add(`${describeRequest(request)} (${why})`);
  }

  read(): Tallied {
    return {
      resources: [...this.#resources.values()],
      refusals: this.#refusals,
      forbidden: [...this.#forbidden],
      leases: { asked: this.#leasesAsked, written: [...this.#leasesWritten] },
      lastWriteMs: this.#lastWriteMs,
    };
  }

  #noteLease(request: ApiRequest, code: number): void {
    if (!request.name) return;
    const lease = objectKey(request);
    this.#leasesAsked[lease] = (this.#leasesAsked[lease] ?? 0) + 1;
    if (isWrite(request) && code >= 200 && code < 300) this.#leasesWritten.add(lease);
  }
}
