import { METRIC_NAMES, METRICS, type MetricName } from '../../scenario/metrics.js';
import type { Answer } from '../assessment.js';
import { capitalised, formatChange, formatRange, formatSizeOfChange, formatValue, listOf } from '../format.js';
import { effectOf, formatMillicores, HEADLINES, labelOf, MIN_EFFECT, type Effect } from './effects.js';
import type { Findings } from './findings.js';

const STEADY_CPU = 'apiserver.cpu.steady';

export function worthAnswer(findings: Findings): Answer {
  const { verdict, baseline, candidate, trials, figures } = findings;
  if (verdict === 'invalid') {
    return { tone: 'unsure', headline: 'Unknown', sentences: ['The run is invalid, so it claims no saving.'] };
  }
  if (!baseline || !candidate) {
    const sentence = 'One arm was measured. "shardbench sharded" compares the candidate with the baseline.';
    return { tone: 'neutral', headline: 'Not tested', sentences: [sentence] };
  }
  if (trials < 2) {
    return {
      tone: 'unsure',
      headline: 'Too few trials to tell',
      sentences: ['A saving needs an interval, and an interval needs two trials.'],
    };
  }

  const showing = (effect: Effect, names: Iterable<MetricName>): MetricName[] =>
    [...names].filter((name) => effectOf(figures[name]) === effect);
  const fell = showing('fell', HEADLINES.keys());
  // A cost is named whichever metric it is in.
  const rose = showing('rose', METRIC_NAMES);
  const changes = (names: MetricName[]): string[] =>
    names.map((name) => `${labelOf(name)} by ${formatSizeOfChange(figures[name].ratio?.estimate ?? 1)}`);
  const rises = [...changes(rose), ...risenCounts(findings)];
  const others = (effect: Effect): string =>
    listOf(
      showing(effect, HEADLINES.keys()).flatMap((name) => {
        const { ratio } = figures[name];
        return ratio && name !== STEADY_CPU ? `${labelOf(name)} (${formatRange(ratio, formatChange)})` : [];
      }),
    );
  const about = (opening: string, subjects: string): string[] => (subjects ? [`${opening} ${subjects}.`] : []);
  const sentences = [
    ...about('What fell:', listOf(changes(fell))),
    ...(rises.length > 0 ? about('What rose:', listOf(rises)) : ['Nothing was shown to rise.']),
    steadyCpu(findings),
    ...about('No measurable change in', others('level')),
    ...about('Only a slight change in', others('slight')),
    ...about('Too noisy to tell:', others('unclear')),
    `Ranges are 95% intervals. A change counts as a rise or a fall from ${MIN_EFFECT * 100}%.`,
  ];
  return { ...headline(findings, fell, rose), sentences };
}

/** Counts of faults have no ratio, since they are normally zero. */
function risenCounts({ figures }: Findings): string[] {
  return METRIC_NAMES.flatMap((name) => {
    const { difference, unit } = figures[name];
    const isFault = METRICS[name].comparison === 'difference' && name !== 'coverage';
    if (!isFault || !difference || (difference.low ?? 0) <= 0) return [];
    return `${labelOf(name)} by ${formatValue(difference.estimate, unit)} a trial`;
  });
}

function headline(
  { verdict, exploratory }: Findings,
  fell: MetricName[],
  rose: MetricName[],
): Omit<Answer, 'sentences'> {
  const areas = (names: MetricName[]): string =>
    listOf([...new Set(names.flatMap((name) => HEADLINES.get(name) ?? []))]);
  if (fell.length === 0) return { tone: 'unsure', headline: 'No saving was shown' };
  if (verdict === 'fail') return { tone: 'unsure', headline: `It saves on ${areas(fell)}, but the run failed` };
  if (areas(rose))
    return { tone: 'unsure', headline: `A trade: it saves on ${areas(fell)}, and costs in ${areas(rose)}` };
  const sure = verdict === 'pass' && !exploratory;
  return { tone: sure ? 'good' : 'unsure', headline: `${sure ? 'Yes' : 'Probably'}, for ${areas(fell)}` };
}

/** Always stated, and in millicores too, because the percentage depends on how the servers are laid out. */
function steadyCpu({ figures, run }: Findings): string {
  const figure = figures[STEADY_CPU];
  const { ratio, difference } = figure;
  const label = labelOf(STEADY_CPU);
  if (!ratio || !difference) return `${capitalised(label)} was not compared.`;

  const range = `(${formatRange(ratio, formatChange)})`;
  const finding: Record<Effect, string> = {
    fell: `${capitalised(label)} fell ${range}`,
    rose: `${capitalised(label)} rose ${range}`,
    slight: `Only a slight change in ${label} ${range}`,
    level: `No measurable change in ${label} ${range}`,
    unclear: `${capitalised(label)} is too uncertain to call ${range}`,
  };
  const base = run.layout === 'twins' ? ' The percentage is of a server that takes half of the writes.' : '';
  return `${finding[effectOf(figure)]}, or ${formatRange(difference, formatMillicores) || formatMillicores(difference.estimate)} millicores.${base}`;
}
