import { Pool, type Dispatcher } from 'undici';
import { hasCode } from './api-error.js';
import { CountingConnector } from './connector.js';
import { CredentialCache } from './credential-cache.js';
import type { Endpoint, RefreshingEndpoint } from './endpoint.js';
import { ResponseReader, type BodySink } from './response-reader.js';

export type Query = Record<string, string | number | boolean | undefined>;

export interface KubeRequest {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  query?: Query;
  /** Text is sent as it is; anything else as JSON. */
  body?: string | object;
  /** Default: JSON, or a JSON merge patch for PATCH. */
  contentType?: string;
  accept?: string;
  gzip?: boolean;
  /** For a watch, which may rightly be silent for long. Other requests fail after `SILENCE_LIMIT_MS`. */
  longRunning?: boolean;
  signal?: AbortSignal | undefined;
}

interface ClientOptions {
  /** The most connections, and so the most requests in flight. Default: unlimited. */
  connections?: number;
}

// The server gives up on a request after 60 s.
const SILENCE_LIMIT_MS = 70_000;
// Below the server's 90 s, so that a request never meets a connection that the server is closing.
const IDLE_CONNECTION_MS = 60_000;

/** HTTP/1.1 to one API server. It never retries: what a failure means is the caller's business. */
export class KubeClient implements AsyncDisposable {
  readonly #createPool: () => Pool;
  readonly #pools = new Map<string | undefined, Pool>();
  readonly #pathPrefix: string;
  readonly #credentials: CredentialCache;
  readonly #connector: CountingConnector;
  #disposed = false;

  constructor(endpoint: Endpoint | RefreshingEndpoint, { connections }: ClientOptions = {}) {
    const url = new URL(endpoint.server);
    if (url.protocol !== 'https:') throw new Error(`The API server's address must be https, not ${endpoint.server}.`);
    this.#pathPrefix = url.pathname.replace(/\/$/, '');
    this.#credentials = new CredentialCache(endpoint);
    this.#connector = new CountingConnector(endpoint, this.#credentials);
    this.#createPool = () =>
      new Pool(url.origin, {
        connections,
        connect: this.#connector.connect,
        keepAliveTimeout: IDLE_CONNECTION_MS,
      });
  }

  /** As the kernel counts them: with TLS and HTTP framing, before decompression. */
  get bytesReceived(): number {
    return this.#connector.bytesReceived;
  }

  async json<Body>(request: KubeRequest): Promise<Body> {
    return JSON.parse((await this.bytes(request)).toString()) as Body;
  }

  async bytes(request: KubeRequest): Promise<Buffer> {
    const chunks: Buffer[] = [];
    const keep = (chunk: Buffer): void => void chunks.push(chunk);
    await this.stream(request, { data: keep, inflated: keep });
    return Buffer.concat(chunks);
  }

  /** Resolves when the body has ended. Rejects with an `ApiError` unless the status is 2xx. */
  async stream(request: KubeRequest, sink: BodySink): Promise<void> {
    const { method = 'GET', path, query, body, signal } = request;
    const { headers, cert } = await this.#credentials.get();
    signal?.throwIfAborted();
    const silenceLimitMs = request.longRunning ? 0 : SILENCE_LIMIT_MS;
    return new Promise((resolve, reject) => {
      const reader = new ResponseReader(sink, signal, (error) => {
        if (hasCode(error, 401)) this.#credentials.invalidate();
        if (error) reject(error);
        else resolve();
      });
      this.#poolFor(cert).dispatch(
        {
          method,
          path: this.#pathPrefix + path + queryString(query),
          headers: { ...headers, ...contentHeaders(request) },
          body: typeof body === 'object' ? JSON.stringify(body) : body,
          headersTimeout: silenceLimitMs,
          bodyTimeout: silenceLimitMs,
        },
        reader,
      );
    });
  }

  /** Someone else's request, sent with this client's credentials. Its answer is neither read nor timed here. */
  async forward(
    request: Pick<Dispatcher.RequestOptions, 'method' | 'path' | 'body'> & {
      headers: Record<string, string | string[] | undefined>;
      signal: AbortSignal;
    },
  ): Promise<Dispatcher.ResponseData> {
    const { headers, cert } = await this.#credentials.get();
    const response = await this.#poolFor(cert).request({
      ...request,
      path: this.#pathPrefix + request.path,
      headers: { ...request.headers, ...headers },
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    if (response.statusCode === 401) this.#credentials.invalidate();
    return response;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#disposed = true;
    await Promise.all([...this.#pools.values()].map((pool) => pool.destroy()));
  }

  // The server checks a connection's certificate at every request, so a renewed one needs new connections.
  #poolFor(cert: string | undefined): Pool {
    if (this.#disposed) throw new Error('The client is closed.');
    let pool = this.#pools.get(cert);
    if (!pool) this.#pools.set(cert, (pool = this.#createPool()));
    return pool;
  }
}

function contentHeaders({ method, body, contentType, accept, gzip }: KubeRequest): Record<string, string> {
  const headers: Record<string, string> = { 'user-agent': 'shardbench', accept: accept ?? 'application/json' };
  if (gzip) headers['accept-encoding'] = 'gzip';
  if (body !== undefined) {
    headers['content-type'] = contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json');
  }
  return headers;
}

function queryString(query: Query | undefined): string {
  if (!query) return '';
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) parameters.append(name, String(value));
  }
  return `?${parameters.toString()}`;
}
