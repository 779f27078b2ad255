import type { DrillResult } from '../../run/drills.js';
import { formatValue } from '../format.js';

const PAUSE_TARGET_SECONDS = 1;

const time = (seconds: number): string => formatValue(seconds, 'seconds');

export function missedTargets(drill: DrillResult, leaseSeconds: number): string[] {
  return timings(drill, leaseSeconds).flatMap(({ isMet, sentence }) =>
    isMet ? [] : `${drill.name} missed a target. ${sentence}`,
  );
}

export function timings(
  { handoffs, takeover }: DrillResult,
  leaseSeconds: number,
): { isMet: boolean; sentence: string }[] {
  const pause = handoffs && {
    isMet: handoffs.longestPauseSeconds < PAUSE_TARGET_SECONDS,
    sentence: `A planned handoff paused a range for up to ${time(handoffs.longestPauseSeconds)}; the target is under ${time(PAUSE_TARGET_SECONDS)}.`,
  };
  const cover = takeover && {
    isMet: takeover.seconds <= leaseSeconds + takeover.listSeconds,
    sentence: `A takeover took ${time(takeover.seconds)}; the target is the lease plus one list, ${time(leaseSeconds + takeover.listSeconds)}.`,
  };
  return [pause, cover].filter((timing) => timing !== null);
}
