import type { Run } from '../run/kinds.js';
import type { Assessment } from './assessment.js';
import { assessCapacity } from './capacity/assess.js';
import { assessComparison } from './comparison/assess.js';
import { comparisonOf } from './comparison/sides.js';
import { assessDrills } from './drills/assess.js';
import { assessLoadtest } from './loadtest/assess.js';
import { assessPreflight } from './preflight/assess.js';

type Runs = { [Kind in Run['kind']]: Extract<Run, { kind: Kind }> };

const ASSESSORS: { [Kind in keyof Runs]: (run: Runs[Kind]) => Assessment } = {
  capacity: assessCapacity,
  comparison: (run) => assessComparison(comparisonOf(run), [], []),
  drill: assessDrills,
  loadtest: assessLoadtest,
  preflight: assessPreflight,
};

/** What a run says by itself. */
export function assess<Kind extends keyof Runs>(run: Runs[Kind] & { kind: Kind }): Assessment {
  return ASSESSORS[run.kind](run);
}
