// A report is a pure function of its runs: no clock, no path and no locale enters it.
import { InputError } from '../process/errors.js';
import { BUILT_IN_CONTROLLER, FORMAT_VERSION, type Verdict } from '../run/envelope.js';
import type { Run } from '../run/kinds.js';
import type { Answer, Checks, Question } from './assessment.js';
import { assessComparison } from './comparison/assess.js';
import type { Figures } from './comparison/figures.js';
import { comparisonOf } from './comparison/sides.js';
import type { Block, Highlight, Section, Table } from './document.js';
import { join, speakingFor, type Part } from './join.js';
import { assess } from './kinds.js';

interface ReportJson {
  formatVersion: number;
  verdict: Verdict | null;
  reasons: string[];
  caveats: string[];
  title: string;
  runs: string[];
  answers: Record<Question, Answer>;
  checks: Checks;
  /** Present when the report holds a comparison. */
  metrics?: Figures;
  [field: string]: unknown;
}

export interface Report {
  json: ReportJson;
  highlights: Highlight[];
  sections: Section[];
  summaries: Table[];
}

/** One or two comparison runs lead the report, or else the first run does. `overrides` may change only limits. */
export function buildReport(runs: Run[], { overrides = [] }: { overrides?: string[] } = {}): Report {
  const [leader, ...others] = partsOf(runs, overrides);
  if (!leader) throw new InputError('A report needs at least one run.');
  const { verdict, reasons, caveats, title, answers, checks, json, sections } = join(leader, others);
  const ids = runs.map(({ id }) => id);
  return {
    json: { formatVersion: FORMAT_VERSION, verdict, reasons, caveats, title, runs: ids, answers, checks, ...json },
    highlights: verdict === 'invalid' ? [] : (leader.highlights ?? []),
    sections: sections.map((section) => ({ ...section, blocks: section.blocks.filter(hasContent) })),
    summaries: [leader, ...others].flatMap(({ summary }) => summary ?? []),
  };
}

function partsOf(runs: Run[], overrides: string[]): Part[] {
  const repeated = runs.find((run, index) => runs.findIndex(({ id }) => id === run.id) < index);
  if (repeated) throw new InputError(`Run ${repeated.id} is given twice. Name each run once.`);
  const comparisons = runs.filter((run) => run.kind === 'comparison');
  const [first, second, third] = comparisons;
  if (third)
    throw new InputError(`A report compares two runs at most, a baseline and a candidate; ${third.id} is a third.`);

  const others = runs.filter((run) => run.kind !== 'comparison').map((run) => ({ id: run.id, ...assess(run) }));
  if (!first) {
    if (overrides.length > 0)
      throw new InputError('--set changes the limits of a comparison, and none of these runs is one.');
    return others;
  }
  const comparison = comparisonOf(first, second);
  const { builtIn, name } = first.controller;
  const joined = others.map((part) => speakingFor(builtIn ? BUILT_IN_CONTROLLER : name, part));
  return [{ id: comparison.run.id, ...assessComparison(comparison, overrides, joined) }, ...joined];
}

function hasContent(block: Block): boolean {
  return !(block.type === 'list' && block.items.length === 0) && !(block.type === 'table' && block.rows.length === 0);
}
