// Records that grow with the length of a run go to disk, so that memory does not.
import { appendFileSync, closeSync, readSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { CannotRunError, messageOf } from '../process/errors.js';
import { openNameless } from '../process/nameless-file.js';

/** Resource versions. `from` is included and `to` is not. */
export interface VersionRange {
  from: number;
  to: number;
}

/** Not Infinity, which JSON cannot carry. */
export const EVERY_VERSION: VersionRange = { from: 0, to: Number.MAX_SAFE_INTEGER };

interface Page extends VersionRange {
  offset: number;
  bytes: number;
}

// Writing a page holds up the process for a fraction of a millisecond.
const PAGE_RECORDS = 256;
// A page starts with its `from`, `to` and `bytes`.
const HEADER_BYTES = 3 * Float64Array.BYTES_PER_ELEMENT;
// One version is at most one write, so a slice is a few megabytes.
const SLICE_VERSIONS = 10_000;

/** Records that come roughly in order of version, and are read back by range of version. */
export class VersionLog<Entry> implements Disposable {
  readonly #versionOf: (entry: Entry) => number;
  readonly #folder: string;
  /** Filled by reading, so that it takes no memory while a replica is measured. */
  readonly #pages: Page[] = [];
  #buffered: Entry[] = [];
  #file: number | undefined;
  #fileBytes = 0;
  #failure: Error | undefined;

  constructor(versionOf: (entry: Entry) => number, folder = tmpdir()) {
    this.#versionOf = versionOf;
    this.#folder = folder;
  }

  append(entry: Entry): void {
    if (this.#buffered.push(entry) < PAGE_RECORDS) return;
    const versions = this.#buffered.map(this.#versionOf);
    const body = Buffer.from(JSON.stringify(this.#buffered));
    const header = Float64Array.of(Math.min(...versions), Math.max(...versions) + 1, body.length);
    this.#buffered = [];
    try {
      appendFileSync((this.#file ??= openNameless(this.#folder)), Buffer.concat([Buffer.from(header.buffer), body]));
    } catch (error) {
      throw (this.#failure = new CannotRunError(
        `Cannot keep the audit's records in ${this.#folder}: ${messageOf(error)}`,
      ));
    }
    this.#fileBytes += HEADER_BYTES + body.length;
  }

  /** In the order in which they were appended. */
  *read(range: VersionRange): Generator<Entry> {
    // Whoever appended may have carried on, and a missing record would pass for a lost event.
    if (this.#failure) throw this.#failure;
    const wanted = (entry: Entry): boolean => isWithin(this.#versionOf(entry), range);
    for (const { from, to, offset, bytes } of this.#index()) {
      if (from >= range.to || to <= range.from) continue;
      yield* (JSON.parse(this.#readAt(offset, Buffer.allocUnsafe(bytes)).toString()) as Entry[]).filter(wanted);
    }
    yield* this.#buffered.filter(wanted);
  }

  [Symbol.dispose](): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #index(): Page[] {
    const last = this.#pages.at(-1);
    for (let offset = last ? last.offset + last.bytes : 0; offset < this.#fileBytes;) {
      const [from = 0, to = 0, bytes = 0] = this.#readAt(offset, new Float64Array(3));
      this.#pages.push({ from, to, offset: offset + HEADER_BYTES, bytes });
      offset += HEADER_BYTES + bytes;
    }
    return this.#pages;
  }

  #readAt<View extends Buffer | Float64Array>(position: number, view: View): View {
    readSync(this.#file as number, view, { position });
    return view;
  }
}

export function isWithin(version: number, { from, to }: VersionRange): boolean {
  return version >= from && version < to;
}

/** Together they cover every version, and each holds few of those between `first` and `last`. */
export function* versionSlices(first: number, last: number): Generator<VersionRange> {
  let { from } = EVERY_VERSION;
  for (let to = first + SLICE_VERSIONS; to <= last; from = to, to += SLICE_VERSIONS) yield { from, to };
  yield { from, to: EVERY_VERSION.to };
}
