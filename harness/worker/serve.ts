// A worker's HTTP API: `POST /call/NAME` with a JSON argument, and `GET /metrics`.
import { timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Registry } from 'prom-client';
import { InvalidRunError, messageOf } from '../process/errors.js';
import { CHECK_HEADER, TOKEN_HEADER } from './protocol.js';

export interface Service<Api extends object = object> {
  calls: Api;
  registry: Registry;
}

export interface Listening {
  token: string;
  host: string;
  port: number;
}

/** Resolves with the port. */
export async function serve(service: Service, { token, host, port }: Listening): Promise<number> {
  // The coordinator keeps its connection through phases of any length.
  const server = createServer({ keepAliveTimeout: 0, noDelay: true }, (request, response) => {
    void answer(service, token, request)
      .catch((error: unknown) => {
        if (error instanceof InvalidRunError) response.setHeader(CHECK_HEADER, error.check);
        return { status: 500, body: messageOf(error) };
      })
      .then(({ status, body }) => response.writeHead(status, { 'content-type': 'text/plain' }).end(body));
  });
  await once(server.listen(port, host), 'listening');
  return (server.address() as AddressInfo).port;
}

async function answer(
  { calls, registry }: Service,
  token: string,
  request: IncomingMessage,
): Promise<{ status: number; body: string }> {
  if (!isEqual(String(request.headers[TOKEN_HEADER]), token)) return { status: 401, body: 'Wrong or missing token.' };
  if (request.url === '/metrics') return { status: 200, body: await registry.metrics() };
  const name = request.url?.replace('/call/', '') ?? '';
  if (request.method !== 'POST' || !Object.hasOwn(calls, name)) return { status: 404, body: 'No such call.' };
  const call = Reflect.get(calls, name) as (...args: unknown[]) => unknown;
  const result = await call(...(JSON.parse(await text(request)) as unknown[]));
  return { status: 200, body: JSON.stringify({ result }) };
}

export function isEqual(given: string, token: string): boolean {
  const [one, other] = [Buffer.from(given), Buffer.from(token)];
  return one.length === other.length && timingSafeEqual(one, other);
}
