/** In the order that they run, which lets neighbours share a control plane. */
export const DRILL_FAULTS = {
  'replica-kill': 'A replica is killed, and later replaced.',
  'replica-pause': 'A replica is stopped in mid-reconcile until its ranges have been taken over, and then resumed.',
  'leader-kill': "The table's editor is killed in the middle of a handoff.",
  'rolling-restart': 'Every replica is replaced, one at a time.',
  'scale-out': 'Half as many replicas again join.',
  'scale-in': 'Half of the replicas leave.',
  'handoff-abort': 'A new replica cannot list, so its handoff times out.',
  'hot-namespace': 'Under the namespace key, one namespace grows past a whole share.',
  'expired-version': 'Every watch gets a real 410 at once.',
  'stalled-watch': 'Every watch goes silent, with no error.',
  overload: "Priority and fairness refuses the replicas' requests with 429s for longer than a lease.",
  'apiserver-restart': "The replicas' API server is down for longer than a lease, while writes go on through another.",
  'gate-off': "The replicas' API server restarts with the gate off.",
  rollout: 'Three API servers behind a balancer go from gate off to mixed, to on, and back.',
} as const;

export type DrillName = keyof typeof DRILL_FAULTS;
export const DRILL_NAMES = Object.keys(DRILL_FAULTS) as DrillName[];

/** These need no knowledge of how a controller shares out its work. */
export const DRILLS_FOR_ANY_CONTROLLER: readonly DrillName[] = [
  'replica-kill',
  'expired-version',
  'stalled-watch',
  'apiserver-restart',
  'overload',
  'gate-off',
  'rollout',
];
