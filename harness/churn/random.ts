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
  let hex = '';
  while (hex.length < length)
    hex += Math.floor((1 + random()) * 2 ** 32)
      .toString(16)
      .slice(1);
  return hex.slice(0, length);
}
