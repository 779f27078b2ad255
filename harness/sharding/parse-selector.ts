import type { Range } from './ranges.js';
import type { Shard, ShardKey } from './shard.js';

const BOUND = `['"](0x[0-9a-f]{16}|0x10{16})['"]`;
const TERM = new RegExp(`^\\(*shardRange\\(object\\.metadata\\.(uid|namespace),${BOUND},${BOUND}\\)+$`);

/** Undefined for text that is not ranges of one key. */
export function parseSelector(selector: string): Shard | undefined {
  const keys = new Set<ShardKey>();
  const ranges: Range[] = [];
  for (const term of selector.replace(/\s/g, '').split('||')) {
    const [, key, start, end] = TERM.exec(term) ?? [];
    if (!key || !start || !end) return undefined;
    keys.add(key as ShardKey);
    ranges.push({ start: BigInt(start), end: BigInt(end) });
  }
  const [key, other] = keys;
  return key && !other ? { key, ranges } : undefined;
}
