import { sum } from '../measure/samples.js';
import { InvalidRunError } from '../process/errors.js';
import { ARMS } from '../scenario/arms.js';
import type { StagedArm } from './trial/stage.js';

/** Ends the run if the server is not what the arm's name says. */
export async function requireArm({ name, servers, fleet }: StagedArm): Promise<void> {
  const { gate, filtering } = ARMS[name];
  if ((await servers.scrape()).some((scrape) => scrape?.gate === !gate)) {
    throw new InvalidRunError('gate-state', `The gate is ${gate ? 'off' : 'on'}, and ${name} needs the opposite.`);
  }
  const foreign = sum((await fleet.read()).map(({ stats }) => stats.foreignObjects));
  if (filtering === 'server' && foreign > 0) {
    const reason = `The server ignored the shard selector: it sent ${foreign} objects from outside a replica's range.`;
    throw new InvalidRunError('selector-honoured', reason);
  }
}
