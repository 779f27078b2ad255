import { shareOf, WHOLE } from './part.js';
import { nowMs } from './time.js';

export interface Pace {
  ratePerSecond: number;
  /** The signal ends the schedule sooner. Writes that are due by then are still sent. */
  seconds?: number | undefined;
}

export interface Paced {
  startMs: number;
  /** The later of the planned end and the last answer. */
  endMs: number;
  /** How long the writes took at the pace that was sustained. A stall near the end is latency, not a lower rate. */
  seconds: number;
  /** More than were sent, if the sender fell behind for good. */
  planned: number;
}

// Bounds memory and connections when the server cannot keep up. Writes beyond it wait, and their latency shows it.
const MAX_IN_FLIGHT = 128;
// How long after the planned end late writes are still sent.
const GRACE_MS = 1000;
const SUSTAINED_SHARE = 0.75;

/**
 * Calls `send` open-loop: each planned time is computed from the start, so a slow answer delays no other write and
 * lateness never adds up. A part sends only its turns of the schedule. Resolves when every call has settled.
 */
export async function pace(
  { ratePerSecond, seconds = Infinity }: Pace,
  send: (plannedMs: number) => Promise<void>,
  signal: AbortSignal,
  part = WHOLE,
): Promise<Paced> {
  const startMs = nowMs();
  const intervalMs = (1000 * part.count) / ratePerSecond;
  const firstMs = startMs + (1000 * part.index) / ratePerSecond;
  const dueWithin = (spanSeconds: number): number => shareOf(Math.ceil(spanSeconds * ratePerSecond), part);
  let plannedEndMs = startMs + seconds * 1000;
  let total = dueWithin(seconds);
  const { promise, wake } = alarm();
  let sent = 0;
  let inFlight = 0;
  let sustainedMs = Infinity;
  let failure: Error | undefined;
  let timer: NodeJS.Timeout | undefined;

  const settled = (): void => {
    if (sent - --inFlight === Math.ceil(total * SUSTAINED_SHARE)) sustainedMs = (nowMs() - startMs) / SUSTAINED_SHARE;
    if (timer === undefined) tick();
  };
  const failed = (error: unknown): void => {
    failure ??= error as Error;
    settled();
  };
  const tick = (): void => {
    clearTimeout(timer);
    timer = undefined;
    const now = nowMs();
    const givenUp = failure !== undefined || now > plannedEndMs + GRACE_MS;
    while (!givenUp && sent < total && inFlight < MAX_IN_FLIGHT && firstMs + sent * intervalMs <= now) {
      inFlight++;
      send(firstMs + sent++ * intervalMs).then(settled, failed);
    }
    const nextMs = sent < total ? firstMs + sent * intervalMs : plannedEndMs;
    if (!givenUp && nextMs > now) timer = setTimeout(tick, Math.ceil(nextMs - now));
    else if (inFlight === 0) wake();
  };
  const stop = (): void => {
    plannedEndMs = Math.min(plannedEndMs, nowMs());
    total = Math.max(sent, Math.min(total, dueWithin((plannedEndMs - startMs) / 1000)));
    tick();
  };

  signal.addEventListener('abort', stop);
  (signal.aborted ? stop : tick)();
  await promise;
  signal.removeEventListener('abort', stop);
  if (failure) throw failure;
  const endMs = nowMs();
  const tookMs = Math.min(endMs - startMs, sent < total ? Infinity : Math.max(seconds * 1000, sustainedMs));
  return { startMs, endMs, seconds: tookMs / 1000, planned: total };
}

function alarm(): { promise: Promise<void>; wake: () => void } {
  let wake = (): void => undefined;
  const promise = new Promise<void>((resolve) => (wake = resolve));
  return { promise, wake };
}
