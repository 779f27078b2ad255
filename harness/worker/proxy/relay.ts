// Passes requests to the API server and their answers back, byte for byte and no faster than the controller reads.
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { KubeClient } from '../../kube/client.js';
import { isEqual } from '../serve.js';
import { isWrite, readRequest, type ApiRequest } from './api-request.js';
import type { BodyReader, ResponseHeaders } from './body-reader.js';
import { Valve } from './valve.js';

export interface RelaySettings {
  upstream: KubeClient;
  /** The replica's credential. It is good for nothing but this proxy. */
  token: string;
  /** If set, the only namespaces that the controller may change. */
  confinedTo: ReadonlySet<string> | undefined;
  /** May change the request's query. */
  begin(request: ApiRequest, valve: Valve, acceptsGzip: boolean): Promise<Exchange>;
  refused(request: ApiRequest, why: string): void;
}

export interface Exchange {
  /** With code 0, the server could not be reached. */
  answered(code: number, headers: ResponseHeaders): BodyReader | undefined;
}

interface Refusal {
  code: 400 | 401 | 403;
  message: string;
}

const NOT_FORWARDED = /^(authorization|connection|expect|host|keep-alive|proxy-.*|te|transfer-encoding|upgrade)$/;
// A GET on these reaches into a Pod, a Service or a node.
const CONNECTS = /^(attach|exec|portforward|proxy)$/;

export async function relay(
  settings: RelaySettings,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { method = '', url = '', headers } = incoming;
  const request = admit(settings, incoming);
  if ('code' in request) {
    refuse(response, request);
    return;
  }

  const valve = new Valve();
  response.once('close', () => valve.abandon());
  const asked = request.query.toString();
  const exchange = await settings.begin(request, valve, (headers['accept-encoding'] ?? '').includes('gzip'));
  const query = request.query.toString();
  const hasBody = headers['transfer-encoding'] !== undefined || Number(headers['content-length']) > 0;
  const answer = await settings.upstream
    .forward({
      method,
      path: query === asked ? url : `${request.path}?${query}`,
      headers: forwarded(headers),
      body: hasBody ? incoming : null,
      signal: valve.signal,
    })
    .catch(() => undefined);
  if (!answer) {
    exchange.answered(0, {});
    // As the server's absence would look with no proxy.
    response.destroy();
    return;
  }
  const reader = exchange.answered(answer.statusCode, answer.headers);
  response.writeHead(answer.statusCode, forwarded(answer.headers));
  if (request.verb === 'watch') response.flushHeaders();
  await pass(answer.body, response, valve, reader);
}

async function pass(
  body: AsyncIterable<Buffer>,
  response: ServerResponse,
  valve: Valve,
  reader?: BodyReader,
): Promise<void> {
  let isWhole = false;
  try {
    for await (const chunk of body) {
      if (!valve.admits()) continue;
      response.write(chunk);
      await reader?.write(chunk);
      if (response.writableNeedDrain) await once(response, 'drain', { signal: valve.signal });
    }
    isWhole = true;
  } catch {
    // Either side has gone, or the valve was closed.
  }
  if (isWhole || valve.wasClosed) response.end();
  else response.destroy();
  await reader?.end(isWhole);
}

function admit(settings: RelaySettings, { method = '', url = '', headers }: IncomingMessage): ApiRequest | Refusal {
  if (!isEqual(headers.authorization ?? '', `Bearer ${settings.token}`)) return { code: 401, message: 'Unauthorized' };
  const request = readRequest(method, url);
  if (!request) return { code: 400, message: 'The path or method is not one that the recording proxy passes on.' };
  const objection = headers.upgrade ? 'the proxy does not pass on WebSocket or SPDY' : objectionTo(request, settings);
  if (!objection) return request;
  settings.refused(request, objection);
  return { code: 403, message: `Refused by shardbench: ${objection}.` };
}

function objectionTo(request: ApiRequest, { confinedTo }: RelaySettings): string | undefined {
  const changes = isWrite(request) || CONNECTS.test(request.subresource ?? '');
  if (!confinedTo || !changes || confinedTo.has(request.namespace ?? '')) return undefined;
  return "it is outside the run's namespaces";
}

function forwarded(headers: ResponseHeaders): ResponseHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_FORWARDED.test(name)));
}

function refuse(response: ServerResponse, { code, message }: Refusal): void {
  const reason = { 400: 'BadRequest', 401: 'Unauthorized', 403: 'Forbidden' }[code];
  const status = { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, reason, message };
  response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(status));
}
