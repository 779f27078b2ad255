/** Wall-clock time that never steps, so that the processes of one machine can compare their readings. */
export function nowMs(): number {
  return performance.timeOrigin + performance.now();
}
