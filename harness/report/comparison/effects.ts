import { METRICS, type MetricName } from '../../scenario/metrics.js';
import type { Tone } from '../document.js';
import { formatChange, formatNumber, formatRange, formatValue } from '../format.js';
import { decisiveRatio, type Figure } from './figures.js';

/** A smaller change is never called a saving or a cost, however sure it is. */
export const MIN_EFFECT = 0.05;
/** An interval that holds 1 shows that nothing changed only if it is narrow. */
const LEVEL_WITHIN = 0.1;

/** `slight` is a sure change below the minimum; `level` is no measurable change; `unclear` is too noisy to tell. */
export type Effect = 'fell' | 'rose' | 'slight' | 'level' | 'unclear';

export const EFFECT_TONES: Record<Effect, Tone> = {
  fell: 'good',
  rose: 'bad',
  slight: 'neutral',
  level: 'neutral',
  unclear: 'neutral',
};

/** The metrics that an approver asks about first, each with the few words that name its area. */
export const HEADLINES = new Map<MetricName, string>([
  ['network.bytes.steady', 'traffic'],
  ['apiserver.cpu.steady', 'steady API server CPU'],
  ['apiserver.cpu.storm', 'relist storms'],
  ['storm.recovery', 'relist storms'],
  ['list.latency.p50', 'list latency'],
  ['controller.cpu.steady', 'controller CPU'],
  ['informer.memory.settled', 'informer memory'],
  ['informer.memory.peak', 'informer memory'],
]);

export function effectOf(figure: Figure): Effect {
  const ratio = decisiveRatio(figure);
  if (!ratio || ratio.low === null || figure.unavailable) return 'unclear';
  const { estimate, low, high } = ratio;
  if (high < 1 && estimate <= 1 - MIN_EFFECT) return 'fell';
  if (low > 1 && estimate >= 1 + MIN_EFFECT) return 'rose';
  if (high < 1 || low > 1) return 'slight';
  return low >= 1 - LEVEL_WITHIN && high <= 1 + LEVEL_WITHIN ? 'level' : 'unclear';
}

/** The ratio as a change, or else the difference, with its range. */
export function formatComparison({ ratio, difference, unit }: Figure): [estimate: string, range: string] {
  if (!difference) return ['not compared', ''];
  if (difference.estimate === 0 && !difference.high) return ['same', ''];
  const format = ratio ? formatChange : (value: number) => `${value > 0 ? '+' : ''}${formatValue(value, unit)}`;
  return [format((ratio ?? difference).estimate), formatRange(ratio ?? difference, format)];
}

export function formatMillicores(differenceInCores: number): string {
  const millicores = Math.round(differenceInCores * 1000);
  return `${millicores > 0 ? '+' : ''}${formatNumber(millicores)}`;
}

export function labelOf(name: MetricName): string {
  return METRICS[name].label;
}
