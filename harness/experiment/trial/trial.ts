import { isSameProcess } from '../../measure/scrape.js';
import type { ArmTrial, ComparisonRun, Trial } from '../../run/comparison.js';
import type { Role } from '../../scenario/arms.js';
import { metricsOf, type MetricName } from '../../scenario/metrics.js';
import type { Rig } from '../rig.js';
import { observe, type Observation } from './observe.js';
import { readingsOf, totalStat } from './readings.js';
import { onStage } from './stage.js';

/** The run's next trial: its arms at once as twins, or one after the other. Their order swaps every time. */
export async function runTrial(rig: Rig, run: Pick<ComparisonRun, 'roles' | 'layout' | 'trials'>): Promise<Trial> {
  const { scenario, progress } = rig;
  const index = run.trials.length;
  const roles = index % 2 === 0 ? run.roles : run.roles.toReversed();
  // The baseline is usually the slower, so when it goes first it sets the window itself.
  const lastStormSeconds = roles[0] === 'candidate' ? run.trials.at(-1)?.baseline?.values['storm.recovery'] : undefined;

  const observations: Observation[] = [];
  for (const group of run.layout === 'twins' ? [roles] : roles.map((role) => [role])) {
    const arms = group.map((role) => scenario[role]);
    const title = `Trial ${index + 1}/${scenario.trials}${run.layout === 'twins' ? '' : `, ${arms.join()}`}`;
    const announce = (phase: string): void => progress.step(`${title}: ${phase}`);
    announce('start');
    observations.push(...(await onStage(rig, arms, (stage) => observe(stage, { index, lastStormSeconds, announce }))));
  }

  const windowSeconds = Math.max(...observations.map(({ storm }) => storm.evidence.windowSeconds));
  const trial: Trial = { first: roles[0] as Role };
  roles.forEach(
    (role, position) =>
      (trial[role] = armTrial(observations[position] as Observation, windowSeconds, metricsOf(scenario))),
  );
  return trial;
}

function armTrial(observation: Observation, stormWindowSeconds: number, metrics: MetricName[]): ArmTrial {
  const { steady, last, scrapesBefore, scrapesAfter } = observation;
  return {
    ...splitReadings(observation, stormWindowSeconds, metrics),
    servers: observation.serverNames.map((name, index) => {
      const [before, after] = [scrapesBefore[index], scrapesAfter[index]];
      return { name, gate: before?.gate ?? null, restarted: !!before && !!after && !isSameProcess(before, after) };
    }),
    steady: steady.evidence,
    replicas: last.replicas.map(({ objects, peakBytes }, index) => ({
      objects,
      steadyEvents: steady.replicas[index]?.events ?? 0,
      steadyCores: steady.replicas[index]?.cores ?? null,
      settledBytes: observation.settledBytes[index] ?? null,
      peakBytes,
    })),
    filtering: {
      objectsReceived: totalStat(observation, 'objectsReceived'),
      foreignObjects: totalStat(observation, 'foreignObjects'),
      acknowledgedPages: totalStat(observation, 'acknowledgedPages'),
      unacknowledgedPages: totalStat(observation, 'unacknowledgedPages'),
    },
    listSeconds: observation.listSeconds,
    storm: { ...observation.storm.evidence, windowSeconds: stormWindowSeconds },
    faultWrites: observation.faultWrites,
    audit: observation.audited.evidence,
    clocks: observation.clocks,
    own: observation.own,
    observedSeconds: observation.seconds,
  };
}

function splitReadings(
  observation: Observation,
  stormWindowSeconds: number,
  metrics: MetricName[],
): Pick<ArmTrial, 'values' | 'unavailable'> {
  const readings = readingsOf(observation, stormWindowSeconds);
  const split: Pick<ArmTrial, 'values' | 'unavailable'> = { values: {}, unavailable: {} };
  for (const name of metrics) {
    const reading = readings[name];
    if (typeof reading === 'number') split.values[name] = reading;
    else split.unavailable[name] = reading.unavailable;
  }
  return split;
}
