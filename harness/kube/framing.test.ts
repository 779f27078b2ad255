import { constants } from 'node:buffer';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '../sharding/fixtures/fuzz.js';
import { ApiError } from './api-error.js';
import { jsonCodec } from './codec.js';
import { identityCodec, readIdentity } from './identity-codec.js';
import { lazyCodec } from './lazy-codec.js';

const text = fc.string({
  unit: fc.oneof(fc.constantFrom(...'"\\{}[],:\n'), fc.string({ unit: 'grapheme', maxLength: 1 })),
});
const decoyKey = fc.oneof(fc.constantFrom('uid', 'name', 'metadata', 'resourceVersion', 'items', 'type'), text);
const decoy = fc.dictionary(decoyKey, fc.oneof(text, fc.jsonValue({ maxDepth: 2 })), { maxKeys: 3 });

const shuffled = (record) =>
  record.chain((value) => {
    const entries = Object.entries(value);
    return fc.shuffledSubarray(entries, { minLength: entries.length }).map(Object.fromEntries);
  });
// Few distinct field sets, so that they repeat. The same key also turns up outside managedFields.
const fieldsV1 = fc.oneof(fc.constantFrom({}, { 'f:a': {} }, { 'f:b': {} }, { 'k:{"é":"]"}': {} }), decoy);
const managed = fc.record({ fieldsType: fc.constantFrom('FieldsV1', 'other'), fieldsV1 }, { noNullPrototype: true });
const managedFields = fc.array(shuffled(managed), { maxLength: 3 });
const metadata = shuffled(
  fc.record(
    {
      uid: text,
      name: text,
      namespace: text,
      resourceVersion: text,
      labels: decoy,
      ownerReferences: fc.array(decoy),
      managedFields,
    },
    { requiredKeys: ['uid', 'name', 'resourceVersion'] },
  ),
);
const object = shuffled(
  fc.record({ data: decoy, metadata, spec: fc.oneof(fc.jsonValue({ maxDepth: 2 }), managedFields) }),
);
const event = shuffled(fc.record({ type: fc.constantFrom('ADDED', 'MODIFIED', 'DELETED'), object }));
const identityOf = ({ metadata: { uid, name, namespace, resourceVersion } }) => ({
  metadata: { uid, name, namespace, resourceVersion },
});

function readInChunks(codec, original, cuts) {
  const bytes = Buffer.from(original);
  const events = [];
  const read = codec.readEvents((each) => events.push(each));
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (let index = 1; index < edges.length; index++) read(bytes.subarray(edges[index - 1], edges[index]));
  return events;
}

test('a watch reads the same wherever its chunks are cut, in full, lazily or as identities', () => {
  fc.assert(
    fc.property(fc.array(event, { maxLength: 4 }), fc.array(fc.nat(), { maxLength: 40 }), (events, cuts) => {
      const bytes = Buffer.from(events.map((each) => `${JSON.stringify(each)}\n`).join(''));
      expect(JSON.stringify(readInChunks(jsonCodec(), bytes, cuts))).toBe(JSON.stringify(events));
      const decoded = readInChunks(lazyCodec(), bytes, cuts).map(({ object }) => object.decode());
      expect(JSON.stringify(decoded)).toBe(JSON.stringify(events.map(({ object }) => object)));
      expect(readInChunks(identityCodec(), bytes, cuts)).toEqual(
        events.map(({ type, object }) => ({ type, object: identityOf(object) })),
      );
    }),
    seeded,
  );
});

test('a page reads as a full parse does, in any key order and with any indentation', () => {
  const list = shuffled(
    fc.record({
      items: fc.option(fc.array(object, { maxLength: 4 })),
      kind: text,
      metadata: fc.record({ resourceVersion: text, continue: text, shardInfo: fc.record({ selector: text }) }),
    }),
  );
  fc.assert(
    fc.property(list, fc.nat(2), (page, indent) => {
      const body = Buffer.from(JSON.stringify(page, null, indent));
      const full = jsonCodec().readPage(Buffer.from(body));
      expect(full.items).toEqual(JSON.parse(body.toString()).items ?? []);
      expect(
        lazyCodec()
          .readPage(body)
          .items.map((item) => item.decode()),
      ).toEqual(full.items);
      expect(identityCodec().readPage(body)).toEqual({ ...full, items: full.items.map(identityOf) });
    }),
    seeded,
  );
});

test('objects that are managed alike hold one copy of their field set', () => {
  const pod = (name) => ({ metadata: { name, managedFields: [{ fieldsType: 'FieldsV1', fieldsV1: { 'f:a': {} } }] } });
  const { items } = jsonCodec().readPage(Buffer.from(JSON.stringify({ metadata: {}, items: [pod('a'), pod('b')] })));
  const [first, second] = items.map(({ metadata }) => metadata.managedFields[0].fieldsV1);
  expect(first).toEqual({ 'f:a': {} });
  expect(second).toBe(first);
});

test('more field sets than are remembered, and very long ones, still read as a full parse does', () => {
  const items = Array.from({ length: 1200 }, (_, index) => {
    const fieldsV1 = { [`f:${'é'.repeat(index % 97 === 0 ? 9000 : 1)}`]: {}, [`f:${index % 400}`]: {} };
    return { metadata: { managedFields: [{ fieldsType: 'FieldsV1', fieldsV1 }] } };
  });
  expect(jsonCodec().readPage(Buffer.from(JSON.stringify({ metadata: {}, items }))).items).toEqual(items);
});

test("a page that is longer than V8's longest string is read", () => {
  const item = { metadata: { managedFields: [{ fieldsType: 'FieldsV1', fieldsV1: { 'f:a': {} } }] }, data: 'é' };
  const body = Buffer.alloc(constants.MAX_STRING_LENGTH + 1000, ' ');
  body.write(`{"metadata":{"resourceVersion":"7"},"items":[${JSON.stringify(item)},`);
  body.write(`${JSON.stringify(item)}]}`, body.length - 500);
  expect(jsonCodec().readPage(body)).toMatchObject({ resourceVersion: '7', items: [item, item] });
});

test('a truncated page is an error, never a shorter list', () => {
  fc.assert(
    fc.property(fc.array(object, { maxLength: 3 }), fc.nat(), (items, cut) => {
      const body = Buffer.from(JSON.stringify({ metadata: { resourceVersion: '1' }, items }));
      for (const codec of [jsonCodec(), identityCodec()]) {
        expect(() => codec.readPage(Buffer.from(body.subarray(0, cut % body.length)))).toThrow(SyntaxError);
      }
    }),
    seeded,
  );
});

test('arbitrary bytes end in a result or a syntax error', () => {
  const junk = fc.array(fc.constantFrom(...'{}[]",:\\ a1', '"metadata"', '"uid"', '"items"'), { maxLength: 30 });
  fc.assert(
    fc.property(junk, (pieces) => {
      for (const read of [readIdentity, identityCodec().readPage]) {
        try {
          read(Buffer.from(pieces.join('')));
        } catch (error) {
          expect(error).toBeInstanceOf(SyntaxError);
        }
      }
    }),
    seeded,
  );
});

test.each([jsonCodec, identityCodec])('%o throws the status of an ERROR event', (codec) => {
  const line = Buffer.from('{"type":"ERROR","object":{"code":410,"message":"too old"}}\n');
  expect(() => readInChunks(codec(), line, [])).toThrow(new ApiError({ code: 410, message: 'too old' }));
});
