import fc from 'fast-check';
import protobuf from 'protobufjs';
import { expect, test } from 'vitest';
import { seeded } from '../sharding/fixtures/fuzz.js';
import { protobufIdentityCodec } from './protobuf-codec.js';

// The field numbers of apimachinery's generated.proto, with decoys of every wire type around them.
const { root } = protobuf.parse(`
  syntax = "proto2";
  message Meta {
    optional string name = 1; optional string generateName = 2; optional string namespace = 3;
    optional string uid = 5; optional string resourceVersion = 6; optional int64 generation = 7;
    map<string, string> labels = 11; repeated Meta owners = 13; optional double wide = 300; optional float narrow = 301;
  }
  message Item { optional Meta metadata = 1; optional Meta spec = 2; optional bytes data = 3; }
  message ListMeta { optional string resourceVersion = 2; }
  message List { optional ListMeta metadata = 1; repeated Item items = 2; }
  message Envelope { optional Meta typeMeta = 1; optional bytes raw = 2; }
  message Raw { optional bytes raw = 1; }
  message Event { optional string type = 1; optional Raw object = 2; }
`);
const encode = (type, value) => Buffer.from(root.lookupType(type).encode(value).finish());
const wrap = (raw) => Buffer.concat([Buffer.from('k8s\0'), encode('Envelope', { typeMeta: { name: 'v1' }, raw })]);
const frame = (bytes) => Buffer.concat([Buffer.from(Uint32Array.of(bytes.length).buffer).reverse(), bytes]);

const text = fc.string({ unit: 'grapheme', size: 'small' });
const identity = { uid: text, name: text, namespace: text, resourceVersion: text };
const metadata = fc.record(
  {
    ...identity,
    generateName: text,
    generation: fc.integer(),
    labels: fc.dictionary(text, text, { maxKeys: 2 }),
    owners: fc.array(fc.record(identity), { maxLength: 2 }),
    wide: fc.double(),
    narrow: fc.float(),
  },
  { requiredKeys: ['uid', 'name', 'resourceVersion'] },
);
const items = fc.array(fc.record({ metadata, spec: metadata, data: fc.uint8Array({ maxLength: 300, size: 'max' }) }), {
  maxLength: 4,
});
const identityOf = ({ metadata: { uid, name, namespace, resourceVersion } }) => ({
  metadata: { uid, name, namespace: namespace || undefined, resourceVersion },
});
const pageOf = (items) => wrap(encode('List', { metadata: { resourceVersion: '7' }, items }));
const streamOf = (items) =>
  Buffer.concat(
    items.map((item) => frame(encode('Event', { type: 'ADDED', object: { raw: wrap(encode('Item', item)) } }))),
  );

test('any objects are known by their own identities, in a page or in a watch cut anywhere', () => {
  fc.assert(
    fc.property(items, fc.integer({ min: 1, max: 500 }), (objects, chunkBytes) => {
      const codec = protobufIdentityCodec();
      expect(codec.readPage(pageOf(objects)).items).toEqual(objects.map(identityOf));
      const [stream, events] = [streamOf(objects), []];
      const read = codec.readEvents(({ object }) => events.push(object));
      for (let start = 0; start < stream.length; start += chunkBytes) read(stream.subarray(start, start + chunkBytes));
      expect(events).toEqual(objects.map(identityOf));
    }),
    seeded,
  );
});

test('damaged bytes end in a result or in an error about the bytes', () => {
  fc.assert(
    fc.property(items, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 }), (objects, damage) => {
      const codec = protobufIdentityCodec();
      for (const [bytes, read] of [
        [pageOf(objects), (page) => codec.readPage(page)],
        [streamOf(objects), codec.readEvents(() => undefined)],
      ]) {
        for (const [position, byte] of damage) bytes[position % bytes.length] = byte;
        try {
          read(bytes);
        } catch (error) {
          expect(error).not.toBeInstanceOf(TypeError);
        }
      }
    }),
    seeded,
  );
});
