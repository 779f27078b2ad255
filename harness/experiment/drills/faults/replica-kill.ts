import type { Drill } from '../subject.js';

export const replicaKill: Drill = {
  async fault(_, subject) {
    await subject.killReplica();
    await subject.recover({ shortHanded: true });
    await subject.addReplicas(1);
  },
};
