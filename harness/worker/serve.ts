// A worker's HTTP API: `POST /call/NAME` with a JSON argument, and `GET /metrics`.
import { timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Registry } from 'prom-client';
import { InvalidRunError, messageOf } from '../process/errors.js';
import { DELAY_HEADER, TOKEN_HEADER, type Answer } from './protocol.js';

export interface Service<Api extends object = object> {
  calls: Api;
  registry: Registry;
}

interface Listening {
  token: string;
  host: string;
  port: number;
  /** Sees each request that has the token first, and returns true if it answers it. */
  intercept?: (request: IncomingMessage, response: ServerResponse) => boolean;
  /** For `JSON.parse` of a call's arguments. */
  revive?: (key: string, value: unknown) => unknown;
}

/** Resolves with the port. */
export async function serve(service: Service, { token, host, port, intercept, revive }: Listening): Promise<number> {
  // The coordinator keeps its connection through phases of any length.
  const server = createServer({ keepAliveTimeout: 0, noDelay: true }, (request, response) => {
    response.setHeader('content-type', 'text/plain');
    const name = request.url?.replace('/call/', '') ?? '';
    if (!isEqual(String(request.headers[TOKEN_HEADER]), token)) response.writeHead(401).end('Wrong or missing token.');
    else if (intercept?.(request, response)) return;
    else if (request.url === '/metrics') void service.registry.metrics().then((metrics) => response.end(metrics));
    else if (request.method !== 'POST' || !Object.hasOwn(service.calls, name)) {
      response.writeHead(404).end('No such call.');
    } else void answer(Reflect.get(service.calls, name) as Call, request, revive).then((body) => response.end(body));
  });
  await once(server.listen(port, host), 'listening');
  return (server.address() as AddressInfo).port;
}

export function isEqual(given: string, token: string): boolean {
  const [one, other] = [Buffer.from(given), Buffer.from(token)];
  return one.length === other.length && timingSafeEqual(one, other);
}

type Call = (...args: unknown[]) => unknown;

// A failure is in the body, because a long call's status may have been sent already.
async function answer(call: Call, request: IncomingMessage, revive: Listening['revive']): Promise<string> {
  try {
    const args = JSON.parse(await text(request), revive) as unknown[];
    if (DELAY_HEADER in request.headers) await sleep(Number(request.headers[DELAY_HEADER]));
    const result = await call(...args);
    return JSON.stringify({ result } satisfies Answer);
  } catch (error) {
    const check = error instanceof InvalidRunError ? error.check : undefined;
    return JSON.stringify({ failure: messageOf(error), check } satisfies Answer);
  }
}
