/** Not `Authorization`, which the API server's pod proxy strips. */
export const TOKEN_HEADER = 'x-shardbench-token';
/** How many milliseconds a worker waits before it acts on a call. */
export const DELAY_HEADER = 'x-shardbench-delay-ms';

/** The body of the answer to a call. `check` is the validity check that a failure breaks. */
export type Answer = { result?: unknown } | { failure: string; check?: string | undefined };

/** A worker's calls, as the coordinator sees them. Their arguments and results must survive JSON. */
export type Remote<Api> = {
  [Name in keyof Api]: Api[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** For state that a worker's `configure` call sets. */
export function configured<T>(state: T | undefined): T {
  if (state === undefined) throw new Error('The worker has not been configured.');
  return state;
}
