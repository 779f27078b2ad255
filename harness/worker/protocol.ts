/** Not `Authorization`, which the API server's pod proxy strips. */
export const TOKEN_HEADER = 'x-shardbench-token';
/** On a failed call: the validity check that the failure breaks. */
export const CHECK_HEADER = 'x-shardbench-check';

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
