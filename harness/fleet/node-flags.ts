import type { WorkerKind } from '../worker/kinds.js';

// Optimising undici's WebAssembly parser costs more CPU than it ever saves a worker.
const EVERY_WORKER = ['--expose-gc', '--liftoff-only'];
// Replicas are many and short-lived, so deeper optimising takes more CPU than it gives back. `--single-threaded` would
// save a little more, but would put V8's compiling and collecting in the path of the events whose lag is measured.
const REPLICA = ['--no-turbo-inlining'];

export function nodeFlags(kind: WorkerKind): string[] {
  return kind === 'replica' ? [...EVERY_WORKER, ...REPLICA] : EVERY_WORKER;
}
