import type { KubeClient, KubeRequest } from './client.js';
import type { Codec, ListPage, WatchEvent } from './codec.js';
import { discard } from './discard.js';
import { PageBuffer } from './page-buffer.js';
import { collectionPath, type KubeObject, type Resource } from './resource.js';

export interface Selectors {
  shardSelector?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
}

export interface ListQuery extends Selectors {
  limit?: number | undefined;
  continue?: string | undefined;
}

export interface WatchQuery extends Selectors {
  /** Without one, the watch is a streaming list: the current objects, a bookmark, and then changes. */
  resourceVersion?: string | undefined;
  timeoutSeconds?: number | undefined;
}

export interface WatchObserver<T> {
  opened?(): void;
  event(event: WatchEvent<T>): void;
}

/** One collection on one server. */
export interface ListWatch<T> {
  listPage(query: ListQuery, signal: AbortSignal): Promise<ListPage<T>>;
  /** Resolves when the server ends the watch. */
  watch(query: WatchQuery, observer: WatchObserver<T>, signal: AbortSignal): Promise<void>;
}

interface Collection {
  resource: Resource;
  /** Default: all namespaces. */
  namespace?: string | undefined;
  gzip?: boolean | undefined;
}

export function createListWatch<T extends KubeObject>(
  client: KubeClient,
  { resource, namespace, gzip }: Collection,
  codec: Codec<T>,
): ListWatch<T> {
  const base: KubeRequest = { path: collectionPath(resource, namespace), gzip };
  let spare: PageBuffer | undefined;
  return {
    async listPage(query, signal) {
      const buffer = spare ?? new PageBuffer();
      spare = undefined;
      const request = { ...base, query: { ...query }, accept: codec.acceptList, signal };
      let inflated: Buffer | undefined;
      await client.stream(request, { data: (chunk) => buffer.append(chunk), inflated: (body) => (inflated = body) });
      const page = codec.readPage(inflated ?? buffer.take());
      if (inflated) discard(inflated);
      if (page.continueToken !== undefined) spare = buffer;
      return page;
    },
    watch: (query, observer, signal) =>
      client.stream(
        { ...base, query: watchParameters(query), accept: codec.acceptWatch, longRunning: true, signal },
        { opened: () => observer.opened?.(), data: codec.readEvents((event) => observer.event(event)) },
      ),
  };
}

/**
 * The pages of one consistent list. Every page carries the selectors, because the continue token does not. No
 * resource version is sent, because with a limit it would ask for that exact snapshot.
 */
export async function* listPages<T>(
  source: ListWatch<T>,
  query: Omit<ListQuery, 'continue'>,
  signal: AbortSignal,
): AsyncGenerator<ListPage<T>> {
  let continueToken: string | undefined;
  do {
    const page = await source.listPage({ ...query, continue: continueToken }, signal);
    continueToken = page.continueToken;
    yield page;
  } while (continueToken !== undefined);
}

function watchParameters(query: WatchQuery): KubeRequest['query'] {
  const streamingList = { sendInitialEvents: true, resourceVersionMatch: 'NotOlderThan' };
  return { ...query, watch: true, allowWatchBookmarks: true, ...(query.resourceVersion ? {} : streamingList) };
}
