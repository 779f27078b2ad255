import { ApiError, type Status } from './api-error.js';
import { parseSharingFieldSets } from './field-sets.js';
import { JsonCursor } from './json-cursor.js';
import { splitLines } from './lines.js';
import type { KubeObject } from './resource.js';

export interface ListPage<T> {
  items: T[];
  resourceVersion: string;
  continueToken: string | undefined;
  /** The server's echo of the shard selector. Only lists of whole built-in objects carry one. */
  acknowledgedSelector: string | undefined;
}

export type WatchEvent<T> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED'; object: T }
  | { type: 'BOOKMARK'; resourceVersion: string; endsInitialEvents: boolean };

/** How responses are asked for and read. Reading may overwrite the bytes. */
export interface Codec<T extends KubeObject> {
  acceptList: string;
  acceptWatch: string;
  /** Keeps no reference to the body. */
  readPage(body: Buffer): ListPage<T>;
  /** Returns the reader of one watch's chunks, which throws an `ApiError` at an ERROR event. */
  readEvents(onEvent: (event: WatchEvent<T>) => void): (chunk: Buffer) => void;
}

export interface ListMetadata {
  resourceVersion: string;
  continue?: string;
  shardInfo?: { selector: string };
}

interface JsonPage<T> {
  items: T[] | null;
  metadata: ListMetadata;
}

type JsonEvent<T> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED'; object: T }
  | { type: 'BOOKMARK'; object: { metadata: { resourceVersion: string; annotations?: Record<string, string> } } }
  | { type: 'ERROR'; object: Status };

export const INITIAL_EVENTS_END = 'k8s.io/initial-events-end';

// A longer page is not turned into one string, which would double its memory, and which V8 refuses past 512 MB.
const MAX_WHOLE_PAGE_BYTES = 32 * 2 ** 20;

/** Decodes every object in full, as client-go's and client-node's informers do. */
export function jsonCodec<T extends KubeObject>(): Codec<T> {
  return {
    acceptList: 'application/json',
    acceptWatch: 'application/json',
    readPage(body) {
      if (body.length > MAX_WHOLE_PAGE_BYTES) {
        return readPageByItem(body, (cursor) => parseSharingFieldSets<T>(cursor.slice(), (item) => [item]));
      }
      const { items, metadata } = parseSharingFieldSets<JsonPage<T>>(body, (page) => page.items ?? []);
      return listPage(items ?? [], metadata);
    },
    readEvents: (onEvent) => splitLines((line) => onEvent(readJsonEvent(line))),
  };
}

export function acceptMetadata(kind: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): string {
  return `application/json;as=${kind};g=meta.k8s.io;v=v1`;
}

/** Asks the server to leave out everything but metadata. */
export function metadataCodec(): Codec<KubeObject> {
  return {
    ...jsonCodec(),
    acceptList: acceptMetadata('PartialObjectMetadataList'),
    acceptWatch: acceptMetadata('PartialObjectMetadata'),
  };
}

/** `readItem` must leave the cursor at the end of the item. */
export function readPageByItem<T>(body: Buffer, readItem: (cursor: JsonCursor) => T): ListPage<T> {
  const cursor = new JsonCursor(body);
  const items: T[] = [];
  let metadata: ListMetadata | undefined;
  for (cursor.enter(); cursor.hasMore();) {
    const key = cursor.string();
    if (key === 'metadata') metadata = cursor.value() as ListMetadata;
    else if (key !== 'items') cursor.skip();
    else if (cursor.enter()) while (cursor.hasMore()) items.push(readItem(cursor));
  }
  if (!metadata) throw new SyntaxError('The list has no metadata.');
  return listPage(items, metadata);
}

export function listPage<T>(items: T[], metadata: ListMetadata): ListPage<T> {
  return {
    items,
    resourceVersion: metadata.resourceVersion,
    continueToken: metadata.continue === '' ? undefined : metadata.continue,
    acknowledgedSelector: metadata.shardInfo?.selector,
  };
}

export function readJsonEvent<T>(line: Buffer): WatchEvent<T> {
  const event = parseSharingFieldSets<JsonEvent<T>>(line, ({ object }) => [object]);
  if (event.type === 'ERROR') throw new ApiError(event.object);
  if (event.type !== 'BOOKMARK') return event;
  const { resourceVersion, annotations } = event.object.metadata;
  return { type: 'BOOKMARK', resourceVersion, endsInitialEvents: annotations?.[INITIAL_EVENTS_END] === 'true' };
}
