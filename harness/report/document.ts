// What a report says, apart from how it is drawn. Every string is plain text; the renderers escape it.
import type { Unit } from '../scenario/metrics.js';

export type Tone = 'good' | 'bad' | 'unsure' | 'neutral';

export interface Status {
  status: string;
  tone: Tone;
}
/** An `aside` is a lesser figure beside a main one. */
export type Inline = string | { code: string } | { strong: string } | { aside: string } | Status;
export type Text = Inline | Inline[];

export interface Section {
  title: string;
  blocks: Block[];
}

export type Block =
  | { type: 'heading'; text: string }
  | { type: 'paragraph'; text: Text }
  | { type: 'list'; items: Text[]; ordered?: boolean }
  | { type: 'facts'; facts: [name: string, value: Text][] }
  | { type: 'code'; text: string }
  | Table
  // Drawn in HTML only, so put any figure that matters in a table too.
  | { type: 'charts'; title?: string; caption?: string; charts: Chart[] };

export interface Table {
  type: 'table';
  columns: string[];
  rows: Text[][];
}

export type Chart = RatioChart | LineChart | BarChart | DotChart | TimelineChart;

export interface Axis {
  unit: Unit;
  label?: string;
  log?: boolean;
}

/** Series take their colour from their place in the list: put the baseline first. */
interface Series {
  name: string;
  values: number[];
}

/** Ratios with their intervals, around a line at 1. */
export interface RatioChart {
  type: 'ratios';
  title: string;
  rows: { label: string; estimate: number; low: number | null; high: number | null; tone: Tone; limit?: number }[];
}

export interface LineChart {
  type: 'lines';
  title: string;
  x: Axis;
  y: Axis;
  /** Each point holds for the stretch of x that ends at it. */
  stepped?: boolean;
  /** Series of one name share a colour, so a dashed forecast can continue a measured curve. */
  series: { name: string; dashed?: boolean; points: { x: number; y: number; low?: number; high?: number }[] }[];
}

/** One bar for each position in each series. */
export interface BarChart {
  type: 'bars';
  title: string;
  xLabel: string;
  unit: Unit;
  series: Series[];
}

/** Every value as a dot, one row for each series. */
export interface DotChart {
  type: 'dots';
  title: string;
  unit: Unit;
  series: Series[];
}

/** Who owned which part of a ring, and when. Spans are coloured by `name`; `start` and `end` run from 0 to 1. */
export interface TimelineChart {
  type: 'timeline';
  title: string;
  seconds: number;
  spans: { name: string; start: number; end: number; fromSeconds: number; toSeconds: number }[];
  /** Moments to mark, which are numbered from 1. */
  stepSeconds: number[];
}

/** A large figure under the verdict. */
export interface Highlight {
  label: string;
  figure: string;
  details: string[];
  tone: Tone;
}

export function plainText(text: Text): string {
  return [text].flat().map(plainPart).join('');
}

function plainPart(part: Inline): string {
  if (typeof part === 'string') return part;
  if ('aside' in part) return ` (${part.aside})`;
  return 'code' in part ? part.code : 'strong' in part ? part.strong : part.status;
}
