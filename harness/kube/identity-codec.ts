// Reads who an object is without decoding it. Keys may come in any order: custom resources sort theirs, so the first
// "uid" in the bytes need not be the object's own.
import { jsonCodec, readJsonEvent, readPageByItem, type Codec, type WatchEvent } from './codec.js';
import { JsonCursor } from './json-cursor.js';
import { splitLines } from './lines.js';
import type { KubeObject, ObjectMeta } from './resource.js';

/** Asks for whole objects, and keeps only each one's UID, name, namespace and version. */
export function identityCodec(): Codec<KubeObject> {
  return scanningCodec((metadata) => ({ metadata }));
}

/** Makes what is kept of an object. Its JSON starts at `start`, and is over by `end`. */
type Keep<T> = (metadata: ObjectMeta, bytes: Buffer, start: number, end: number) => T;

export function scanningCodec<T extends KubeObject>(keep: Keep<T>): Codec<T> {
  return {
    ...jsonCodec(),
    readPage: (body) => readPageByItem(body, (cursor) => readItem(cursor, body, keep)),
    readEvents: (onEvent) => splitLines((line) => onEvent(readEvent(line, keep))),
  };
}

export function readIdentity(object: Buffer): ObjectMeta {
  return seekIdentity(new JsonCursor(object));
}

function readItem<T>(cursor: JsonCursor, body: Buffer, keep: Keep<T>): T {
  const start = cursor.position;
  const metadata = seekIdentity(cursor);
  cursor.leave(2);
  return keep(metadata, body, start, cursor.position);
}

function readEvent<T>(line: Buffer, keep: Keep<T>): WatchEvent<T> {
  const type = seekMember(new JsonCursor(line), 'type').string();
  if (type !== 'ADDED' && type !== 'MODIFIED' && type !== 'DELETED') return readJsonEvent(line);
  const cursor = seekMember(new JsonCursor(line), 'object');
  const start = cursor.position;
  return { type, object: keep(seekIdentity(cursor), line, start, line.length) };
}

/** Stops as soon as it knows, which leaves the cursor two levels deep. */
function seekIdentity(cursor: JsonCursor): ObjectMeta {
  const identity: ObjectMeta = { uid: '', name: '', namespace: undefined, resourceVersion: '' };
  seekMember(cursor, 'metadata').enter();
  for (let wanted = 4; wanted > 0;) {
    const beforeKey = cursor.position;
    if (!cursor.hasMore()) {
      cursor.position = beforeKey;
      break;
    }
    const key = cursor.string();
    if (key === 'uid' || key === 'name' || key === 'namespace' || key === 'resourceVersion') {
      identity[key] = cursor.string();
      wanted--;
    } else {
      cursor.skip();
    }
  }
  return identity;
}

function seekMember(cursor: JsonCursor, key: string): JsonCursor {
  for (cursor.enter(); cursor.hasMore();) {
    if (cursor.string() === key) return cursor;
    cursor.skip();
  }
  throw new SyntaxError(`The JSON object has no "${key}".`);
}
