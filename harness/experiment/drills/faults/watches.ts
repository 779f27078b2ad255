import type { Drill } from '../subject.js';

export const expiredVersion: Drill = {
  async fault(stage, subject) {
    stage.step('Expired every watch');
    const storm = await subject.expireWatches();
    stage.storms.push(await storm.relisted());
  },
};

export const stalledWatch: Drill = {
  async fault(stage, subject) {
    stage.step('Silenced every watch');
    await subject.stallWatches();
  },
};
