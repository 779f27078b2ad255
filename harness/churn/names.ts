import { randomHex, type Random } from './random.js';

export function newName(random: Random): string {
  return `load-${randomHex(16, random)}`;
}

/** The collection may also hold the cluster's own objects, or a controller's. The writer leaves those alone. */
export function isWritersOwn({ name }: { name: string }): boolean {
  return /^load-[0-9a-f]{16}$/.test(name);
}
