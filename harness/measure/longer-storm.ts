import type { MetricName } from '../scenario/metrics.js';

type StormTotal = Extract<MetricName, `${string}.storm`>;

/**
 * Churn goes on during a storm, so of two arms the one with the shorter window would seem to have saved the difference.
 * This gives its totals with `extraSeconds` more at its steady rates. What is not a number says why a value is lacking.
 */
export function overLongerStorm<Lacking>(
  values: Partial<Record<MetricName, number | Lacking>>,
  extraSeconds: number,
  isTwin: boolean,
): Record<StormTotal, number | Lacking | undefined> {
  const extended = (
    area: 'apiserver.cpu' | 'controller.cpu' | 'network.bytes',
    share: number,
  ): number | Lacking | undefined => {
    const [total, rate] = [values[`${area}.storm`], values[`${area}.steady`]];
    if (typeof total !== 'number') return total;
    return typeof rate === 'number' ? total + rate * share * extraSeconds : rate;
  };
  // In its storm a twin keeps its own writes, so its replicas get half of their steady events.
  const eventShare = isTwin ? 0.5 : 1;
  return {
    'apiserver.cpu.storm': extended('apiserver.cpu', 1),
    'controller.cpu.storm': extended('controller.cpu', eventShare),
    'network.bytes.storm': extended('network.bytes', eventShare),
  };
}
