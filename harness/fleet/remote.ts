import type { Dispatcher } from 'undici';
import { InvalidRunError } from '../process/errors.js';
import { CHECK_HEADER, TOKEN_HEADER, type Remote } from '../worker/protocol.js';

export interface WorkerAddress {
  name: string;
  dispatcher: Pick<Dispatcher, 'request'>;
  token: string;
}

/** A worker's calls as local functions. A call has no time limit, since some last for a whole phase. */
export function remote<Api>(address: WorkerAddress, signal: AbortSignal): Remote<Api> {
  return new Proxy({} as Remote<Api>, {
    get:
      (_, name: string) =>
      (...args: unknown[]) =>
        call(address, name, args, signal),
  });
}

async function call(address: WorkerAddress, name: string, args: unknown[], signal: AbortSignal): Promise<unknown> {
  const { statusCode, headers, body } = await address.dispatcher.request({
    method: 'POST',
    path: `/call/${name}`,
    headers: { [TOKEN_HEADER]: address.token },
    body: JSON.stringify(args),
    headersTimeout: 0,
    signal,
  });
  const check = headers[CHECK_HEADER];
  if (typeof check === 'string') throw new InvalidRunError(check, await body.text());
  if (statusCode !== 200) throw new Error(`${address.name}: ${await body.text()}`);
  return ((await body.json()) as { result: unknown }).result;
}
