import { ApiError } from '../kube/api-error.js';

export interface BackoffPolicy {
  initialMs: number;
  maxMs: number;
}

/** client-go's figures, so that the server sees the retries that it would see in production. */
export const RECONNECT_BACKOFF: BackoffPolicy = { initialMs: 800, maxMs: 30_000 };

/** Doubles with each failure in a row, is never below the server's Retry-After, and is stretched by up to double. */
export function backoffMs(policy: BackoffPolicy, failures: number, error: unknown, random: () => number): number {
  const exponentialMs = Math.min(policy.maxMs, policy.initialMs * 2 ** (failures - 1));
  const retryAfterMs = error instanceof ApiError ? (error.retryAfterSeconds ?? 0) * 1000 : 0;
  return Math.max(exponentialMs, retryAfterMs) * (1 + random());
}
