// The field sets in managedFields are about half of what a parsed Pod costs, and are alike across a workload. client-go
// leaves them undecoded; here each distinct one is decoded once. The result equals JSON.parse's.
import { JsonCursor } from './json-cursor.js';

interface Managed {
  metadata?: { managedFields?: { fieldsV1?: unknown }[] };
}

interface FieldSet {
  bytes: Buffer;
  value: unknown;
}

interface Cut {
  /** Where its placeholder is. */
  position: number;
  fieldSet: FieldSet;
}

// Inside a string the quotes would be escaped, so this ends in a key and the start of its value. It starts with a rare
// letter, for the search.
const KEY = Buffer.from('V1","fieldsV1":{');
const CLOSE_BRACE = 0x7d;
const PLACEHOLDER = { byte: 0x30, value: 0 };
// These bound what is remembered. Forgetting a set costs only a second copy of it.
const MAX_SETS = 256;
const MAX_SET_BYTES = 8192;

const newestFirst: FieldSet[] = [];

/**
 * Overwrites `json`. `objectsOf` finds the Kubernetes objects in the parsed value. Equal field sets in them may be one
 * object.
 */
export function parseSharingFieldSets<T>(json: Buffer, objectsOf: (parsed: T) => unknown[]): T {
  const { rest, cuts } = cutOutFieldSets(json);
  const parsed = JSON.parse(rest.toString()) as T;
  let restored = 0;
  for (const object of objectsOf(parsed) as Managed[]) {
    for (const entry of object.metadata?.managedFields ?? []) {
      if (entry.fieldsV1 === PLACEHOLDER.value) entry.fieldsV1 = cuts[restored++]?.fieldSet.value;
    }
  }
  // The key can also occur elsewhere, as in a custom resource that embeds a whole object.
  return restored === cuts.length ? parsed : (JSON.parse(putBack(rest, cuts).toString()) as T);
}

function cutOutFieldSets(json: Buffer): { rest: Buffer; cuts: Cut[] } {
  const cuts: Cut[] = [];
  let read = 0;
  let written = 0;
  for (let key = json.indexOf(KEY); key !== -1; key = json.indexOf(KEY, read)) {
    const start = key + KEY.length - 1;
    const fieldSet = recall(json, start) ?? learn(json, start);
    json.copyWithin(written, read, start);
    written += start - read;
    cuts.push({ position: written, fieldSet });
    json[written++] = PLACEHOLDER.byte;
    read = start + fieldSet.bytes.length;
  }
  json.copyWithin(written, read);
  return { rest: json.subarray(0, written + json.length - read), cuts };
}

// No JSON object is the start of another, so a match also finds the end, without a walk through the bytes.
function recall(json: Buffer, start: number): FieldSet | undefined {
  return newestFirst.find(({ bytes }) => {
    const end = start + bytes.length;
    return json[end - 1] === CLOSE_BRACE && bytes.compare(json, start, end) === 0;
  });
}

function learn(json: Buffer, start: number): FieldSet {
  const bytes = Buffer.from(new JsonCursor(json, start).slice());
  const fieldSet = { bytes, value: JSON.parse(bytes.toString()) as unknown };
  if (bytes.length <= MAX_SET_BYTES && newestFirst.unshift(fieldSet) > MAX_SETS) newestFirst.pop();
  return fieldSet;
}

function putBack(rest: Buffer, cuts: Cut[]): Buffer {
  const pieces: Buffer[] = [];
  let from = 0;
  for (const { position, fieldSet } of cuts) {
    pieces.push(rest.subarray(from, position), fieldSet.bytes);
    from = position + 1;
  }
  return Buffer.concat([...pieces, rest.subarray(from)]);
}
