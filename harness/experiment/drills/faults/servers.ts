// The second server carries the writes while the first is down, so the replicas have something to miss.
import type { Drill } from '../subject.js';

export const apiServerRestart: Drill = {
  gates: [true, true],
  fault: (stage) => stage.restartServers([0], true, () => stage.outlastLease()),
};

export const gateOff: Drill = {
  gates: [true, true],
  fault: (stage) => stage.restartServers([0], false),
};
