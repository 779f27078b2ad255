// Reads who an object is without decoding it. Keys may come in any order: custom resources sort theirs, so the first
// "uid" in the bytes need not be the object's own.
import { jsonCodec, listPage, readJsonEvent, type Codec, type ListMetadata, type WatchEvent } from './codec.js';
import { JsonCursor } from './json-cursor.js';
import { splitLines } from './lines.js';
import type { KubeObject, ObjectMeta } from './resource.js';

/** Asks for whole objects, and keeps only each one's UID, name, namespace and version. */
export function identityCodec(): Codec<KubeObject> {
  return {
    ...jsonCodec(),
    readPage(body) {
      const cursor = new JsonCursor(body);
      let items: KubeObject[] = [];
      let metadata: ListMetadata | undefined;
      for (cursor.enter(); cursor.hasMore();) {
        const key = cursor.string();
        if (key === 'items') items = readItems(cursor);
        else if (key === 'metadata') metadata = cursor.value() as ListMetadata;
        else cursor.skip();
      }
      if (!metadata) throw new SyntaxError('The list has no metadata.');
      return listPage(items, metadata);
    },
    readEvents: (onEvent) => splitLines((line) => onEvent(readEvent(line))),
  };
}

export function readIdentity(object: Buffer): ObjectMeta {
  return seekIdentity(new JsonCursor(object));
}

function readItems(cursor: JsonCursor): KubeObject[] {
  const items: KubeObject[] = [];
  if (!cursor.enter()) return items;
  while (cursor.hasMore()) {
    items.push({ metadata: seekIdentity(cursor) });
    cursor.leave(2);
  }
  return items;
}

function readEvent(line: Buffer): WatchEvent<KubeObject> {
  const type = seekMember(new JsonCursor(line), 'type').string();
  if (type !== 'ADDED' && type !== 'MODIFIED' && type !== 'DELETED') return readJsonEvent(line);
  return { type, object: { metadata: seekIdentity(seekMember(new JsonCursor(line), 'object')) } };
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
