import type { Codec } from './codec.js';
import { scanningCodec } from './identity-codec.js';
import { JsonCursor } from './json-cursor.js';
import { sharedLatin1 } from './repeats.js';
import type { KubeObject, ObjectMeta } from './resource.js';

// Cutting at the ends of arrays gives like objects like pieces, wherever their own values fall.
const CLOSE_BRACKET = 0x5d;
const MIN_PIECE_BYTES = 128;

/** An object that is held as the server sent it. `metadata` has only its UID, name, namespace and version. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- The codec fixes it for every caller.
export class Lazy<T> implements KubeObject {
  readonly metadata: ObjectMeta;
  // Latin-1 stores the UTF-8 bytes one for one, in a string, which costs V8 less than a Buffer does.
  readonly #pieces: string[];

  constructor(metadata: ObjectMeta, bytes: Buffer, start: number, end: number) {
    this.metadata = metadata;
    this.#pieces = cut(bytes.subarray(start, end));
  }

  /** Parses anew at each call, so the result is the caller's to change. */
  decode(): T {
    return new JsonCursor(Buffer.from(this.#pieces.join(''), 'latin1')).value() as T;
  }
}

/** For a controller that looks inside only some of the objects that it holds. */
export function lazyCodec<T>(): Codec<Lazy<T>> {
  return scanningCodec((metadata, bytes, start, end) => new Lazy(metadata, bytes, start, end));
}

function cut(json: Buffer): string[] {
  const ends: number[] = [];
  for (let end = 0; end < json.length; ends.push(end)) {
    end = json.indexOf(CLOSE_BRACKET, end + MIN_PIECE_BYTES) + 1 || json.length;
  }
  return ends.map((end, index) => sharedLatin1(json, ends[index - 1] ?? 0, end));
}
