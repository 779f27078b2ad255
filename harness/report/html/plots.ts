// Colours are the style sheet's variables, so one drawing serves light, dark and print.
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import type { Axis, BarChart, DotChart, LineChart, RatioChart, TimelineChart } from '../document.js';
import { formatChange, formatNumber, formatValue } from '../format.js';
import { markup, type Markup } from './markup.js';

const PANEL = { width: 300, height: 170, marginLeft: 58, marginRight: 14, marginTop: 10, marginBottom: 24 };
const [NARROW, WIDE] = [340, 880];
const SERIES_COLOURS = 8;

export function seriesColour(names: string[], name: string): string {
  return `var(--series-${names.indexOf(name) % SERIES_COLOURS})`;
}

export function drawRatios({ title, rows }: RatioChart, narrow: boolean): Markup {
  const estimates = rows.flatMap(({ estimate, limit = 1 }) => [estimate, limit]);
  // One wild interval must not squeeze all the others, so intervals are cut at the frame.
  const [least, most] = [Math.min(0.5, ...estimates) / 1.6, Math.max(1.25, ...estimates) * 1.6];
  const doublings = Math.ceil(Math.log2(most / least) / (narrow ? 5 : 9));
  const ticks = Array.from({ length: 41 }, (_, index) => 2 ** ((index - 20) * doublings)).filter(
    (tick) => tick >= least && tick <= most,
  );
  const colour = ({ tone }: RatioChart['rows'][number]): string => `var(--${tone})`;
  const dy = narrow ? 7 : 0;
  const axis = {
    ticks,
    tickSize: 0,
    tickFormat: (tick: number) => (tick < 1 ? `1/${1 / tick}` : `${formatNumber(tick)}×`),
    label: null,
  };
  return draw(title, {
    width: narrow ? NARROW : WIDE,
    height: rows.length * (narrow ? 34 : 22) + 44,
    marginLeft: narrow ? 4 : 270,
    marginRight: narrow ? 4 : 64,
    marginTop: 22,
    marginBottom: 22,
    style: { fontSize: narrow ? '12px' : '13px' },
    x: { type: 'log', base: 2, domain: [least, most], clamp: true },
    y: { domain: rows.map(({ label }) => label), axis: null },
    marks: [
      Plot.axisX({ ...axis, anchor: 'top' }),
      Plot.axisX({ ...axis, anchor: 'bottom' }),
      Plot.gridX(ticks),
      Plot.ruleY(rows, { y: 'label', dy, strokeOpacity: 0.08 }),
      Plot.ruleX([1], { strokeOpacity: 0.6 }),
      Plot.ruleY(rows, { y: 'label', x1: 'low', x2: 'high', dy, stroke: colour, strokeWidth: 3, strokeOpacity: 0.55 }),
      Plot.tickX(rows, { y: 'label', x: 'limit', dy, inset: narrow ? 8 : 2, strokeWidth: 2 }),
      Plot.dot(rows, { y: 'label', x: 'estimate', dy, fill: colour, r: 4 }),
      Plot.text(rows, {
        y: 'label',
        text: 'label',
        frameAnchor: 'left',
        ...(narrow ? { dy: -7, ...HALO } : { dx: -270 }),
      }),
      Plot.text(rows, {
        y: 'label',
        text: ({ estimate }: RatioChart['rows'][number]) => formatChange(estimate),
        frameAnchor: 'right',
        ...(narrow ? { dy: -7, ...HALO } : { dx: 62 }),
      }),
    ],
  });
}

const HALO = { fill: 'currentColor', stroke: 'var(--page)', strokeWidth: 4 };

export function drawLines({ title, x, y, stepped, series }: LineChart, names: string[]): Markup {
  const curve = stepped ? 'step-before' : 'linear';
  const marks = series.flatMap(({ name, dashed, points }) => {
    const colour = seriesColour(names, name);
    const path = stepped && points[0] ? [{ ...points[0], x: 0 }, ...points] : points;
    return [
      stepped
        ? Plot.areaY(path, { x: 'x', y: 'y', curve, fill: colour, fillOpacity: 0.12 })
        : Plot.areaY(path, { x: 'x', y1: 'low', y2: 'high', fill: colour, fillOpacity: 0.18 }),
      Plot.line(path, { x: 'x', y: 'y', curve, stroke: colour, strokeDasharray: dashed ? '4 3' : undefined }),
      stepped || dashed ? null : Plot.dot(path, { x: 'x', y: 'y', fill: colour, r: 2.5 }),
    ];
  });
  const values = series.flatMap(({ points }) => points.map((point) => point.y));
  return draw(title, {
    ...PANEL,
    marginBottom: x.label ? 36 : 24,
    x: { ...scale(x), nice: false },
    y: { ...scale(y, values), grid: true },
    marks,
  });
}

export function drawBars({ title, xLabel, unit, series }: BarChart, names: string[]): Markup {
  const positions = Math.max(...series.map(({ values }) => values.length));
  const width = 0.8 / series.length;
  const marks = series.map(({ name, values }, order) => {
    const colour = seriesColour(names, name);
    const left = (_: number, index: number): number => index - 0.4 + order * width;
    // Bars thinner than a few pixels blur into one colour.
    return positions > 24
      ? Plot.dot(values, { x: (_, index) => index, y: Plot.identity, fill: colour, fillOpacity: 0.8, r: 1.7 })
      : Plot.rectY(values, {
          x1: left,
          x2: (value: number, index) => left(value, index) + width,
          y: Plot.identity,
          fill: colour,
        });
  });
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(positions / 8)));
  const ticks = Array.from({ length: Math.ceil(positions / step) }, (_, index) => index * step);
  return draw(title, {
    ...PANEL,
    marginBottom: 36,
    x: { ...scale({ unit: 'count', label: xLabel }), domain: [-0.6, positions - 0.4], nice: false, ticks },
    y: {
      ...scale(
        { unit },
        series.flatMap(({ values }) => values),
      ),
      grid: true,
    },
    marks,
  });
}

export function drawDots({ title, unit, series }: DotChart, names: string[]): Markup {
  return draw(title, {
    width: PANEL.width,
    height: 34 + 20 * series.length,
    marginLeft: 10,
    marginRight: 28,
    marginTop: 4,
    marginBottom: 24,
    x: {
      ...scale(
        { unit },
        series.flatMap(({ values }) => values),
      ),
      ticks: 3,
      grid: true,
    },
    y: { domain: series.map(({ name }) => name), axis: null },
    marks: series.map(({ name, values }) =>
      Plot.dot(values, { x: Plot.identity, y: () => name, fill: seriesColour(names, name), fillOpacity: 0.6, r: 4 }),
    ),
  });
}

export function drawTimeline(chart: TimelineChart, names: string[], narrow: boolean): Markup {
  const { title, seconds, spans, stepSeconds } = chart;
  type Span = (typeof spans)[number];
  const width = narrow ? NARROW : WIDE;
  const pixels = (lengthSeconds: number): number => (lengthSeconds / seconds) * width;
  // Colours repeat after eight, so a span with room for its name carries it.
  const roomy = spans.filter((span) => span.end - span.start > 0.07 && pixels(span.toSeconds - span.fromSeconds) > 70);
  const steps: { atSeconds: number; numbers: number[] }[] = [];
  for (const [index, atSeconds] of stepSeconds.entries()) {
    const last = steps.at(-1);
    if (last && pixels(atSeconds - last.atSeconds) < 18 * last.numbers.length) last.numbers.push(index + 1);
    else steps.push({ atSeconds, numbers: [index + 1] });
  }
  return draw(title, {
    width,
    height: 230,
    marginLeft: 40,
    marginTop: 22,
    marginBottom: 24,
    x: { ...scale({ unit: 'seconds' }), domain: [0, seconds], nice: false, ticks: narrow ? 4 : 8 },
    y: { domain: [1, 0], label: null, tickSize: 0, ticks: [0, 0.25, 0.5, 0.75, 1], tickFormat: '.0%' },
    marks: [
      Plot.rect(spans, {
        x1: 'fromSeconds',
        x2: 'toSeconds',
        y1: 'start',
        y2: 'end',
        fill: ({ name }: Span) => seriesColour(names, name),
        shapeRendering: 'crispEdges',
      }),
      Plot.frame({ strokeOpacity: 0.25 }),
      Plot.ruleX(stepSeconds, { strokeDasharray: '3 3' }),
      Plot.text(roomy, {
        x: ({ fromSeconds, toSeconds }: Span) => (fromSeconds + toSeconds) / 2,
        y: ({ start, end }: Span) => (start + end) / 2,
        text: 'name',
        fill: 'var(--page)',
      }),
      Plot.text(steps, {
        x: 'atSeconds',
        text: ({ numbers }: (typeof steps)[number]) => numbers.join(', '),
        frameAnchor: 'top',
        textAnchor: 'start',
        fontWeight: 600,
        dx: -3,
        dy: -14,
      }),
    ],
  });
}

/** A linear axis starts at zero, so that lengths compare honestly. */
function scale({ unit, label, log }: Axis, values?: number[]): Plot.ScaleOptions {
  const tickFormat = (value: number): string => {
    if (value === 0) return '0';
    if (unit === 'count' && !Number.isInteger(value)) return '';
    return unit === 'cores' ? `${formatNumber(value)} CPU` : formatValue(value, unit);
  };
  const allZero = values?.every((value) => value === 0);
  return {
    ...(log
      ? { type: 'log', base: unit === 'count' ? 2 : 10 }
      : { type: 'linear', zero: true, nice: true, ...(allZero && { domain: [0, 1] }) }),
    label: label && log ? `${label} (log scale)` : (label ?? null),
    labelAnchor: 'center',
    labelArrow: 'none',
    ticks: 4,
    tickSize: 0,
    tickFormat,
  };
}

function draw(title: string, options: Plot.PlotOptions): Markup {
  const { document } = parseHTML('<html></html>') as unknown as { document: never };
  const plain = { document, className: 'plot', style: { fontSize: '11px' }, color: { type: 'identity' } } as const;
  const svg = Plot.plot({ ...plain, ...options }) as unknown as SvgElement;
  svg.querySelector('style')?.remove();
  return markup`<div role="img" aria-label="${title}">${{ html: svg.outerHTML }}</div>`;
}

/** The little that is used of the DOM, whose types the rest of the project must not see. */
interface SvgElement {
  outerHTML: string;
  querySelector(selector: string): { remove(): void } | null;
}
