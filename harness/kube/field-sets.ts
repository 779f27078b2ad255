// The field sets in managedFields are about half of what a parsed Pod costs, and are alike across a workload. client-go
// leaves them undecoded; here each distinct one is decoded once. The result equals JSON.parse's.
import { JsonCursor } from './json-cursor.js';
import { Repeats } from './repeats.js';

interface Managed {
  metadata?: { managedFields?: { fieldsV1?: unknown }[] };
}

// Inside a string the quotes would be escaped, so this ends in a key. It starts with a rare letter, for the search.
const KEY = Buffer.from('V1","fieldsV1":');

const fieldSets = new Repeats((latin1): unknown => JSON.parse(Buffer.from(latin1, 'latin1').toString()));

/** `objectsOf` finds the Kubernetes objects in the parsed value. Equal field sets in them may be one object. */
export function parseSharingFieldSets<T>(json: Buffer, objectsOf: (parsed: T) => unknown[]): T {
  const cutOut: unknown[] = [];
  let text = '';
  let from = 0;
  for (let key = json.indexOf(KEY); key !== -1; key = json.indexOf(KEY, from)) {
    const start = key + KEY.length;
    const cursor = new JsonCursor(json, start);
    cursor.skip();
    text += json.toString('utf8', from, start) + String(cutOut.length);
    from = cursor.position;
    cutOut.push(fieldSets.of(json, start, from));
  }
  const parsed = JSON.parse(text + json.toString('utf8', from)) as T;
  let restored = 0;
  for (const object of objectsOf(parsed) as Managed[]) {
    for (const entry of object.metadata?.managedFields ?? []) {
      if (entry.fieldsV1 === restored) entry.fieldsV1 = cutOut[restored++];
    }
  }
  // The key can also occur elsewhere, as in a custom resource that embeds a whole object.
  return restored === cutOut.length ? parsed : (JSON.parse(json.toString()) as T);
}
