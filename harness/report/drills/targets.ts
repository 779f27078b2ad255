import type { DrillResult, DrillRun, Storm } from '../../run/drills.js';
import { formatNumber, formatValue } from '../format.js';
import { mean } from '../statistics.js';

interface Outcome {
  isMet: boolean;
  sentence: string;
}

const PAUSE_TARGET_SECONDS = 1;
const BUDGET_TARGET = { fromReplicas: 16, cut: 4 };

const time = (seconds: number): string => formatValue(seconds, 'seconds');

export function missedTargets(drill: DrillResult, run: DrillRun): string[] {
  return outcomes(drill, run).flatMap(({ isMet, sentence }) =>
    isMet ? [] : `${drill.name} missed a target. ${sentence}`,
  );
}

export function outcomes({ handoffs, takeover, storms }: DrillResult, { leaseSeconds, scenario }: DrillRun): Outcome[] {
  const pause = handoffs && {
    isMet: handoffs.longestPauseSeconds < PAUSE_TARGET_SECONDS,
    sentence: `A planned handoff paused a range for up to ${time(handoffs.longestPauseSeconds)}; the target is under ${time(PAUSE_TARGET_SECONDS)}.`,
  };
  const cover = takeover && {
    isMet: takeover.seconds <= leaseSeconds + takeover.listSeconds,
    sentence: `A takeover took ${time(takeover.seconds)}; the target is the lease plus one list, ${time(leaseSeconds + takeover.listSeconds)}.`,
  };
  return [pause, cover, budgetOutcome(storms, scenario.replicas)].filter((outcome) => outcome !== null);
}

// The cut is the least that any two of the storms show.
function budgetOutcome(storms: Storm[], replicas: number): Outcome | null {
  const budgeted = storms.filter(({ listBudget }) => listBudget !== null);
  const free = storms.filter(({ listBudget }) => listBudget === null);
  if (budgeted.length === 0 || free.length === 0) return null;
  const from = Math.min(...free.map(({ peakLists }) => peakLists));
  const to = Math.max(...budgeted.map(({ peakLists }) => peakLists));
  const recovery = (of: Storm[]): string => time(mean(of.map(({ recoverySeconds }) => recoverySeconds)));
  const { fromReplicas, cut } = BUDGET_TARGET;
  return {
    isMet: replicas < fromReplicas || from >= cut * to,
    sentence:
      `Lists at once peaked at ${formatNumber(from)} or more without the budget, and ${formatNumber(to)} or fewer with it; ` +
      `from ${fromReplicas} replicas, the target is a ${cut}-fold cut. ` +
      `Mean recovery was ${recovery(free)} without it, and ${recovery(budgeted)} with it.`,
  };
}
