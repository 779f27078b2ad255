import { effectiveLimits, type Bound } from '../../scenario/limits.js';
import type { Scenario } from '../../scenario/schema.js';
import type { Findings } from './findings.js';
import { describeBound } from './judgement.js';

export function departuresFromDefaults({ judged }: Findings): string[] {
  return changes({ ...judged, limits: {} }, judged);
}

export function changesAfterTheRun({ scenario, judged }: Findings): string[] {
  return changes(scenario, judged);
}

function changes(from: Scenario, to: Scenario): string[] {
  const [before, after] = [effectiveLimits(from), effectiveLimits(to)];
  const counterpart = (bounds: Bound[], { metric, kind }: Bound): Bound | undefined =>
    bounds.find((bound) => bound.metric === metric && bound.kind === kind);
  const removed = before.filter((bound) => !counterpart(after, bound));
  return [
    ...after.flatMap((bound) => {
      const old = counterpart(before, bound);
      if (old?.value === bound.value) return [];
      return [`${bound.metric} ${describeBound(bound)} (${old ? `was ${describeBound(old)}` : 'added'})`];
    }),
    ...removed.map((bound) => `${bound.metric} removed (was ${describeBound(bound)})`),
  ];
}
