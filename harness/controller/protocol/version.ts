// Resource versions of one resource are decimal integers, and Kubernetes guarantees their order from 1.35 on.

export function isAtOrPast(version: string, boundary: string): boolean {
  return BigInt(version) >= BigInt(boundary);
}

/** "0", which every version is past, when there are none. */
export function newest(versions: readonly string[]): string {
  return versions.reduce((one, other) => (isAtOrPast(one, other) ? one : other), '0');
}

export function oldest(versions: readonly string[]): string {
  return versions.reduce((one, other) => (isAtOrPast(one, other) ? other : one), newest(versions));
}
