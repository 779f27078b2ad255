// Reads who an object is from the protobuf that client-go asks for. Every built-in type keeps its metadata in field 1,
// and every list its items in field 2, so no type needs a schema. Custom resources are never served in protobuf.
import { ApiError } from './api-error.js';
import { INITIAL_EVENTS_END, listPage, type Codec, type ListMetadata, type WatchEvent } from './codec.js';
import { splitFrames } from './frames.js';
import { eachField, fieldOf, LIST_META, readStatus, unwrap } from './protobuf-wire.js';
import type { KubeObject, ObjectMeta } from './resource.js';

const PROTOBUF = 'application/vnd.kubernetes.protobuf';
const METADATA = 1;
const ITEMS = 2;
const SELECTOR = 1;
const RAW = 1;
const EVENT = { type: 1, object: 2 };
const ENTRY = { key: 1, value: 2 };
const OBJECT_META = { name: 1, namespace: 3, uid: 5, resourceVersion: 6, annotations: 12 };

/** Asks for whole objects, and keeps only each one's UID, name, namespace and version. */
export function protobufIdentityCodec(): Codec<KubeObject> {
  return {
    acceptList: PROTOBUF,
    acceptWatch: `${PROTOBUF};stream=watch`,
    readPage(body) {
      const list = unwrap(body);
      const items: KubeObject[] = [];
      eachField(list, (field, reader) => {
        if (field === ITEMS) items.push({ metadata: identityOf(metadataOf(reader.bytes())) });
        return field === ITEMS;
      });
      return listPage(items, listMetadataOf(metadataOf(list)));
    },
    readEvents: (onEvent) => splitFrames((frame) => onEvent(readEvent(frame))),
  };
}

function readEvent(frame: Buffer): WatchEvent<KubeObject> {
  const type = fieldOf(frame, EVENT.type)?.string();
  const body = fieldOf(fieldOf(frame, EVENT.object)?.bytes(), RAW)?.bytes() as Buffer | undefined;
  if (!body) throw new SyntaxError('The watch event has no object.');
  if (type === 'ERROR') throw new ApiError(readStatus(body));
  const objectMeta = metadataOf(unwrap(body));
  const metadata = identityOf(objectMeta);
  if (type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED') return { type, object: { metadata } };
  if (type !== 'BOOKMARK') throw new SyntaxError('The watch event has no known type.');
  return { type, resourceVersion: metadata.resourceVersion, endsInitialEvents: endsInitialEvents(objectMeta) };
}

function metadataOf(message: Uint8Array): Uint8Array {
  const metadata = fieldOf(message, METADATA)?.bytes();
  if (!metadata) throw new SyntaxError('The message has no metadata.');
  return metadata;
}

function identityOf(objectMeta: Uint8Array): ObjectMeta {
  const identity: ObjectMeta = { uid: '', name: '', namespace: undefined, resourceVersion: '' };
  eachField(objectMeta, (field, reader) => {
    if (field === OBJECT_META.name) identity.name = reader.string();
    // A cluster-scoped object has an empty namespace here, and none in JSON.
    else if (field === OBJECT_META.namespace) identity.namespace = reader.string() || undefined;
    else if (field === OBJECT_META.uid) identity.uid = reader.string();
    else if (field === OBJECT_META.resourceVersion) identity.resourceVersion = reader.string();
    else return false;
    return true;
  });
  return identity;
}

function endsInitialEvents(objectMeta: Uint8Array): boolean {
  const annotations: Uint8Array[] = [];
  eachField(objectMeta, (field, reader) => {
    if (field === OBJECT_META.annotations) annotations.push(reader.bytes());
    return field === OBJECT_META.annotations;
  });
  const entry = annotations.find((each) => fieldOf(each, ENTRY.key)?.string() === INITIAL_EVENTS_END);
  return fieldOf(entry, ENTRY.value)?.string() === 'true';
}

function listMetadataOf(listMeta: Uint8Array): ListMetadata {
  const selector = fieldOf(fieldOf(listMeta, LIST_META.shardInfo)?.bytes(), SELECTOR)?.string();
  return {
    resourceVersion: fieldOf(listMeta, LIST_META.resourceVersion)?.string() ?? '',
    continue: fieldOf(listMeta, LIST_META.continue)?.string(),
    shardInfo: selector === undefined ? undefined : { selector },
  };
}
