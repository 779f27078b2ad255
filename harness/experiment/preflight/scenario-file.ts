// A scenario in a cluster's likeness. Of the cluster it holds figures and namespace names, and nothing else.
import { stringify } from 'yaml';
import { CannotRunError } from '../../process/errors.js';
import { advise } from '../../report/preflight/advice.js';
import type { EventSample, RangeLoad } from '../../run/range-load.js';
import { MIN_POD_BYTES } from '../../scenario/rules.js';
import type { Scenario } from '../../scenario/schema.js';

const RANGES = { count: [1, 1_000_000], size: [MIN_POD_BYTES, 1_000_000], rate: [1, 100_000] } as const;
// Keeps the file within the size that a scenario may have.
const MAX_NAMESPACES = 10_000;

/** `scale` multiplies the count and the write rate. */
export function scenarioText(load: RangeLoad, resource: string, scale: number): string {
  const { total, events, replicas } = load;
  if (total.objects === 0) throw new CannotRunError(`There are no ${resource}, so no scenario was saved.`);
  const notes = [
    `Modelled on ${total.objects} ${resource}${scale === 1 ? '' : `, with count and rate scaled by ${scale}`}.`,
  ];
  if (resource !== 'pods') notes.push('Pods of the same size stand in for them.');
  const within = (name: keyof typeof RANGES, measured: number): number => {
    const [least, most] = RANGES[name];
    const value = Math.min(most, Math.max(least, measured));
    if (value !== measured)
      notes.push(`The ${name} came to ${measured}, and was set to ${value}, the nearest that can be run.`);
    return value;
  };

  const count = within('count', Math.round(total.objects * scale));
  const size = within('size', Math.round(total.bytes / total.objects));
  // Real names, because a name decides where its namespace falls on the ring.
  const named = load.namespaces
    .filter(({ name, objects }) => name !== '' && objects > 0)
    .sort((a, b) => b.objects - a.objects);
  const kept = named.slice(0, Math.min(count, MAX_NAMESPACES));
  if (kept.length < named.length) notes.push(`Only the fullest ${kept.length} of ${named.length} namespaces are kept.`);
  const namespaces = kept.length > 0 ? new Map(kept.map(({ name, objects }) => [name, objects])) : 1;

  let churn: Partial<Scenario['churn']> | undefined;
  if (events.state === 'sampled') {
    const { writes, mix } = writesOf(events, resource);
    churn = {
      rate: within('rate', Number(((writes / events.seconds) * scale).toPrecision(3))),
      ...(writes > 0 && { mix }),
    };
    notes.push(`The churn is from ${writes} writes in ${events.seconds} s.`);
  } else {
    notes.push("Events could not be sampled, so the churn is the default and not this cluster's.");
  }
  const scenario = { objects: { count, size, namespaces }, churn, replicas, key: advise(load).key };
  return notes.map((note) => `# ${note}\n`).join('') + stringify(scenario);
}

function writesOf(
  events: Extract<EventSample, { state: 'sampled' }>,
  resource: string,
): { writes: number; mix: Scenario['churn']['mix'] } {
  const { added, modified, deleted } = events;
  // Deleting a Pod sends a MODIFIED event too, and will again in the rehearsal.
  const update = resource === 'pods' ? Math.max(0, modified - deleted) : modified;
  // A short sample can hold more of one than of the other, which over a whole run would drain or flood the cluster.
  const turnover = (added + deleted) / 2;
  return { writes: update + added + deleted, mix: { update, create: turnover, delete: turnover } };
}
