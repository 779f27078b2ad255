// What a drilled replica did, in a file. Each entry is written before the replica goes on, so a kill loses none.
import { appendFileSync, closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { nowMs } from '../../churn/time.js';
import type { EffectOutcome } from '../../controller/effects/effect-store.js';
import type { ControllerEvent } from '../../controller/events.js';
import { splitLines } from '../../kube/lines.js';
import type { ObjectMeta } from '../../kube/resource.js';

export type Happening =
  | ControllerEvent
  /** `sentMs` is when it was handed to the effect store. */
  | { type: 'effect'; key: ObjectMeta; deleted: boolean; generation: number; outcome: EffectOutcome; sentMs: number }
  | { type: 'request'; verb: 'list' | 'watch'; hasSelector: boolean }
  | { type: 'listed'; startMs: number }
  | { type: 'refused'; code: number }
  | { type: 'paused' | 'killed' };

export type Entry = Happening & { atMs: number };

export function openJournal(path: string): (happening: Happening) => void {
  const file = openSync(path, 'a', 0o600);
  return (happening) => {
    const line = JSON.stringify({ ...happening, atMs: nowMs() }, (_, value: unknown) =>
      typeof value === 'bigint' ? String(value) : value,
    );
    appendFileSync(file, `${line}\n`);
  };
}

/** Returns a function that gives the entries written since it was last called. */
export function followJournal(path: string): () => Entry[] {
  const entries: Entry[] = [];
  const revive = (name: string, value: unknown): unknown =>
    name === 'start' || name === 'end' ? BigInt(value as string) : value;
  const feed = splitLines((line) => entries.push(JSON.parse(line.toString(), revive) as Entry));
  let offset = 0;
  return () => {
    const file = openSync(path, 'r');
    const chunk = Buffer.alloc(fstatSync(file).size - offset);
    const length = readSync(file, chunk, 0, chunk.length, offset);
    closeSync(file);
    offset += length;
    feed(chunk.subarray(0, length));
    return entries.splice(0);
  };
}
