import type { MetricName } from '../../scenario/metrics.js';
import type { Highlight } from '../document.js';
import { capitalised, formatChange, formatRange, formatValue } from '../format.js';
import { EFFECT_TONES, effectOf, formatMillicores, labelOf, type Effect } from './effects.js';
import type { Findings } from './findings.js';

const HIGHLIGHTED: MetricName[] = [
  'network.bytes.steady',
  'apiserver.cpu.storm',
  'apiserver.cpu.steady',
  'informer.memory.peak',
];
const IN_WORDS: Partial<Record<Effect, string>> = { level: 'No change', unclear: 'Unclear' };

/** A large figure is read as a claim, so one that the interval does not support is given in words. */
export function highlightsOf({ figures, sides }: Findings): Highlight[] {
  return HIGHLIGHTED.map((name) => {
    const figure = figures[name];
    const { ratio, difference, unit } = figure;
    const label = capitalised(labelOf(name));
    const means = sides.flatMap(({ role }) => figure[role] ?? []).map(({ mean }) => formatValue(mean, unit));
    if (!ratio || !difference) {
      const lacking = means.length < sides.length ? 'Not measured' : 'Not compared';
      return { label, tone: 'neutral', figure: (sides.length === 1 ? means[0] : undefined) ?? lacking, details: [] };
    }
    const effect = effectOf(figure);
    const details = [
      formatRange(ratio, formatChange) || 'one trial, no interval',
      unit === 'cores' ? `${formatMillicores(difference.estimate)} millicores` : means.join(' → '),
    ];
    return { label, tone: EFFECT_TONES[effect], figure: IN_WORDS[effect] ?? formatChange(ratio.estimate), details };
  });
}
