// The server's clock may run a little faster than the client's.
const CLOCK_ALLOWANCE = 0.99;

/** Whether a watch lasted as long as it asked to, so that its end is routine. */
export function ranItsTime(timeoutSeconds: number, lastedMs: number): boolean {
  return lastedMs >= timeoutSeconds * 1000 * CLOCK_ALLOWANCE;
}
