// Kubernetes' protobuf envelope, read without generated code. Field numbers are those of apimachinery's generated.proto.
import protobuf from 'protobufjs/minimal.js';
import type { Status } from './api-error.js';

type Reader = protobuf.Reader;

const MAGIC = Buffer.from('k8s\0', 'latin1');
const UNKNOWN_RAW = 2;
const STATUS = { metadata: 1, message: 3, reason: 4, details: 5, code: 6 };
const RETRY_AFTER_SECONDS = 5;
export const LIST_META = { resourceVersion: 2, continue: 3, shardInfo: 5 };

export function isProtobuf(body: Buffer): boolean {
  return body.length >= MAGIC.length && body.readUInt32BE() === MAGIC.readUInt32BE();
}

/** The message inside an object, list or status as the server sends it. */
export function unwrap(body: Buffer): Buffer {
  const raw = isProtobuf(body) && fieldOf(body.subarray(MAGIC.length), UNKNOWN_RAW)?.bytes();
  if (!raw) throw new SyntaxError('The bytes are not a Kubernetes protobuf message.');
  return raw as Buffer;
}

/** Visits a message's fields. `visit` reads a value and returns true, or returns false to have it skipped. */
export function eachField(message: Uint8Array, visit: (field: number, reader: Reader) => boolean): void {
  const reader = protobuf.Reader.create(message);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (!visit(tag >>> 3, reader)) reader.skipType(tag & 7);
  }
}

/** A reader at the value of the field with this number, if the message has one. */
export function fieldOf(message: Uint8Array | undefined, field: number): Reader | undefined {
  if (!message) return undefined;
  const reader = protobuf.Reader.create(message);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag >>> 3 === field) return reader;
    reader.skipType(tag & 7);
  }
  return undefined;
}

export function readStatus(body: Buffer): Status {
  const status = unwrap(body);
  return {
    code: fieldOf(status, STATUS.code)?.int32(),
    reason: fieldOf(status, STATUS.reason)?.string(),
    message: fieldOf(status, STATUS.message)?.string(),
    details: { retryAfterSeconds: fieldOf(fieldOf(status, STATUS.details)?.bytes(), RETRY_AFTER_SECONDS)?.int32() },
    metadata: {
      continue: fieldOf(fieldOf(status, STATUS.metadata)?.bytes(), LIST_META.continue)?.string() || undefined,
    },
  };
}
