import type { WorkerKind } from '../worker/kinds.js';

// Optimising undici's WebAssembly parser costs more CPU than it ever saves a worker.
const EVERY_WORKER = ['--expose-gc', '--liftoff-only'];
// Replicas are many and short-lived, so V8's helper threads and deeper optimising take more CPU than they give back.
const REPLICA = ['--single-threaded', '--no-turbo-inlining'];

export function nodeFlags(kind: WorkerKind): string[] {
  return kind === 'replica' ? [...EVERY_WORKER, ...REPLICA] : EVERY_WORKER;
}
