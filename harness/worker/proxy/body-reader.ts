import { finished } from 'node:stream/promises';
import { constants, createGunzip } from 'node:zlib';
import type { Codec } from '../../kube/codec.js';
import { identityCodec } from '../../kube/identity-codec.js';
import { protobufIdentityCodec } from '../../kube/protobuf-codec.js';
import type { KubeObject } from '../../kube/resource.js';

export type ResponseHeaders = Record<string, string | string[] | undefined>;

/** Gets a copy of a response's body, as it was sent. Neither call may reject. */
export interface BodyReader {
  write(chunk: Buffer): Promise<void> | void;
  /** `isWhole` is false if the response was cut short. */
  end(isWhole: boolean): Promise<void> | void;
}

interface PlainReader {
  data(chunk: Buffer): void;
  end?(): void;
  /** What the other two threw. Nothing more is read after it. */
  failed(error: unknown): void;
}

const GUNZIP_CHUNK_BYTES = 64 * 1024;

export function isInProtobuf(headers: ResponseHeaders): boolean {
  return String(headers['content-type']).includes('protobuf');
}

export function codecOf(headers: ResponseHeaders): Codec<KubeObject> {
  return isInProtobuf(headers) ? protobufIdentityCodec() : identityCodec();
}

export function decompressing(headers: ResponseHeaders, plain: PlainReader): BodyReader {
  let hasFailed = false;
  const guarded = (action: () => void): void => {
    try {
      if (!hasFailed) action();
    } catch (error) {
      hasFailed = true;
      plain.failed(error);
    }
  };
  const data = (chunk: Buffer): void => guarded(() => plain.data(chunk));
  const end = (isWhole: boolean): void => guarded(() => (isWhole ? plain.end?.() : undefined));
  if (headers['content-encoding'] !== 'gzip') return { write: data, end };

  // A watch that is cut has no gzip trailer.
  const gunzip = createGunzip({ chunkSize: GUNZIP_CHUNK_BYTES, finishFlush: constants.Z_SYNC_FLUSH }).on('data', data);
  const drained = finished(gunzip).catch((error: unknown) => plain.failed(error));
  return {
    write: (chunk) =>
      new Promise((resolve) => {
        // zlib never answers the write that it fails on.
        const done = (): void => {
          gunzip.off('close', done);
          resolve();
        };
        gunzip.on('close', done).write(chunk, done);
      }),
    async end(isWhole) {
      gunzip.end();
      await drained;
      end(isWhole);
    },
  };
}
