import type { DrillName } from '../../scenario/drills.js';
import { overload } from './faults/overload.js';
import { replicaKill } from './faults/replica-kill.js';
import { rollout } from './faults/rollout.js';
import { apiServerRestart, gateOff } from './faults/servers.js';
import { expiredVersion, stalledWatch } from './faults/watches.js';
import type { Drill } from './subject.js';

/** The faults as they are, with nothing that only the built-in controller can do. */
export const OWN_DRILLS: Partial<Record<DrillName, Drill>> = {
  'replica-kill': replicaKill,
  'expired-version': expiredVersion,
  'stalled-watch': stalledWatch,
  'apiserver-restart': apiServerRestart,
  overload,
  'gate-off': gateOff,
  rollout,
};
