import { AsyncLocalStorage } from 'node:async_hooks';
import type { Dispatcher } from 'undici';
import { nowMs } from '../churn/time.js';
import { errorFromResponse } from '../kube/api-error.js';
import { InvalidRunError } from '../process/errors.js';
import { DELAY_HEADER, TOKEN_HEADER, type Answer, type Remote } from '../worker/protocol.js';

export interface WorkerAddress {
  name: string;
  dispatcher: { request(options: WorkerRequest): Promise<Dispatcher.ResponseData> };
  token: string;
  /** A call that got no answer waits for this before it fails, so that the supervision hears the real cause first. */
  explain?: (error: unknown) => Promise<void>;
}

interface WorkerRequest {
  method: 'POST';
  path: string;
  headers: Record<string, string>;
  body: string;
  headersTimeout: 0;
  signal: AbortSignal;
}

const startsAtMs = new AsyncLocalStorage<number>();

/** A worker's calls as local functions. A call has no time limit, since some last for a whole phase. */
export function remote<Api>(address: WorkerAddress, signal: AbortSignal): Remote<Api> {
  return new Proxy({} as Remote<Api>, {
    get:
      (_, name: string) =>
      (...args: unknown[]) =>
        call(address, name, args, signal),
  });
}

/** The calls that `makeCalls` makes are sent at once, and their workers act on them only at `startMs`. */
export function startingAt<Result>(startMs: number, makeCalls: () => Result): Result {
  return startsAtMs.run(startMs, makeCalls);
}

/** Rejects with an `ApiError` if the worker, or a proxy before it, refuses the request. */
export async function post(
  { dispatcher, token }: WorkerAddress,
  path: string,
  args: unknown[],
  signal: AbortSignal,
): Promise<Dispatcher.ResponseData['body']> {
  const delayMs = (startsAtMs.getStore() ?? 0) - nowMs();
  const { statusCode, body } = await dispatcher.request({
    method: 'POST',
    path,
    headers: { [TOKEN_HEADER]: token, ...(delayMs > 0 && { [DELAY_HEADER]: String(delayMs) }) },
    body: JSON.stringify(args),
    headersTimeout: 0,
    signal,
  });
  if (statusCode === 200) return body;
  throw errorFromResponse(statusCode, Buffer.from(await body.arrayBuffer()), undefined);
}

async function call(address: WorkerAddress, name: string, args: unknown[], signal: AbortSignal): Promise<unknown> {
  const answer = await post(address, `/call/${name}`, args, signal)
    .then((body) => body.json() as Promise<Answer>)
    .catch(async (error: unknown) => {
      await address.explain?.(error);
      throw error;
    });
  if (!('failure' in answer)) return answer.result;
  const { check, failure } = answer;
  throw check === undefined ? new Error(`${address.name}: ${failure}`) : new InvalidRunError(check, failure);
}
