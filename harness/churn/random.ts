import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** Like Math.random. */
export type Random = () => number;

export function seededRandom(seed: number): Random {
  const generator = xoroshiro128plus(seed);
  // Close seeds start with close values.
  generator.jump();
  return () => uniformFloat64(generator);
}

export function pick<T>(choices: readonly T[], random: Random): T {
  return choices[Math.floor(random() * choices.length)] as T;
}

export function randomHex(length: number, random: Random): string {
  const bytes = Buffer.allocUnsafe(4 * Math.ceil(length / 8));
  for (let offset = 0; offset < bytes.length; offset += 4) bytes.writeUInt32BE(Math.floor(random() * 2 ** 32), offset);
  return bytes.toString('hex').slice(0, length);
}
