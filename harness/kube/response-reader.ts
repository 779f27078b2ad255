import { createGunzip, gunzipSync, type Gunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { errorFromResponse } from './api-error.js';

export interface BodySink {
  /** The server has accepted the request. */
  opened?(): void;
  /** Decompressed bytes. Throwing ends the request with that error. */
  data(chunk: Buffer): void;
  /** Takes a compressed body in place of `data`, in memory of its own. Inflating in one step halves the cost. */
  inflated?(body: Buffer): void;
}

type Headers = Record<string, string | string[] | undefined>;

// zlib runs on the thread pool, so each chunk costs a round trip.
const GUNZIP_CHUNK_BYTES = 64 * 1024;

/** Feeds one response to a sink, and calls `settle` exactly once. Nothing reaches the sink after that. */
export class ResponseReader implements Dispatcher.DispatchHandler {
  readonly #sink: BodySink;
  readonly #signal: AbortSignal | undefined;
  readonly #settle: (error?: Error) => void;
  #controller: Dispatcher.DispatchController | undefined;
  #gunzip: Gunzip | undefined;
  #compressed: Buffer[] | undefined;
  #refusal: { code: number; retryAfter: unknown; body: Buffer[] } | undefined;
  #outcome: { error: Error | undefined } | undefined;

  constructor(sink: BodySink, signal: AbortSignal | undefined, settle: (error?: Error) => void) {
    this.#sink = sink;
    this.#signal = signal;
    this.#settle = settle;
    signal?.addEventListener('abort', this);
  }

  handleEvent(): void {
    this.#finish(this.#signal?.reason as Error);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#outcome?.error) controller.abort(this.#outcome.error);
  }

  onResponseStart(controller: Dispatcher.DispatchController, code: number, headers: Headers): void {
    if (code >= 300) this.#refusal = { code, retryAfter: headers['retry-after'], body: [] };
    else this.#sink.opened?.();
    if (headers['content-encoding'] !== 'gzip') return;
    if (this.#sink.inflated && !this.#refusal) {
      this.#compressed = [];
      return;
    }
    this.#gunzip = createGunzip({ chunkSize: GUNZIP_CHUNK_BYTES })
      .on('data', (chunk: Buffer) => this.#deliver(chunk))
      .on('drain', () => controller.resume())
      .on('end', () => this.#complete())
      .on('error', (error) => this.#finish(error));
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.#compressed) this.#compressed.push(chunk);
    else if (!this.#gunzip) this.#deliver(chunk);
    else if (!this.#gunzip.write(chunk)) controller.pause();
  }

  onResponseEnd(): void {
    if (this.#compressed) this.#inflate(Buffer.concat(this.#compressed));
    if (this.#gunzip) this.#gunzip.end();
    else this.#complete();
  }

  onResponseError(_controller: Dispatcher.DispatchController, error: Error): void {
    this.#finish(error);
  }

  #inflate(body: Buffer): void {
    try {
      // A gzip body ends with its inflated size, and output of that size needs no joining.
      const inflatedBytes = body.readUInt32LE(body.length - 4);
      this.#sink.inflated?.(gunzipSync(body, { chunkSize: inflatedBytes + GUNZIP_CHUNK_BYTES }));
    } catch (error) {
      this.#finish(error as Error);
    }
  }

  #deliver(chunk: Buffer): void {
    if (this.#outcome) return;
    try {
      if (this.#refusal) this.#refusal.body.push(chunk);
      else this.#sink.data(chunk);
    } catch (error) {
      this.#finish(error as Error);
    }
  }

  #complete(): void {
    const refusal = this.#refusal;
    this.#finish(refusal && errorFromResponse(refusal.code, Buffer.concat(refusal.body), refusal.retryAfter));
  }

  #finish(error: Error | undefined): void {
    if (this.#outcome) return;
    this.#outcome = { error };
    this.#signal?.removeEventListener('abort', this);
    if (error) {
      this.#gunzip?.destroy();
      this.#controller?.abort(error);
    }
    this.#settle(error);
  }
}
