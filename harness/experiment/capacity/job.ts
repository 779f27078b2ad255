import type { CapacityRun } from '../../run/capacity.js';
import type { Rig } from '../rig.js';

/** What each part of a capacity run is given. A part does only what `run` still lacks, so a run can be resumed. */
export interface Job {
  rig: Rig;
  run: CapacityRun;
  save: () => Promise<void>;
}
