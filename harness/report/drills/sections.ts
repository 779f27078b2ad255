import type { DrillResult, DrillRun } from '../../run/drills.js';
import { DRILL_FAULTS } from '../../scenario/drills.js';
import type { Checks } from '../assessment.js';
import type { Block, Section, Table } from '../document.js';
import { countOf, formatNumber, formatValue } from '../format.js';
import { checksTable, commandBlock, runFacts } from '../run-blocks.js';
import { OWN_KEY, ownTable, resultOf } from './own-controller.js';
import { outcomes } from './targets.js';
import { timelineCharts, timelineTable } from './timeline.js';

const KEY =
  'Lost: objects in a wrong final state, in a cache or in the side effects. Duplicated: work on a version that was ' +
  'already done, which is allowed. Fenced: side effects refused because the range had a later owner. Unserved: the ' +
  'longest that a range had no working owner, or a write waited for its side effect. Handoff pause: the longest in a handoff that was committed. Peak memory: the largest replica.';

export function summaryTable(drills: DrillResult[], checks: Checks): Table {
  const count = (value: number | null): string => (value === null ? 'n/a' : formatNumber(value));
  const time = (value: number | null | undefined): string =>
    typeof value === 'number' ? formatValue(value, 'seconds') : 'n/a';
  return {
    type: 'table',
    columns: ['Drill', 'Result', 'Lost', 'Duplicated', 'Fenced', 'Unserved', 'Handoff pause', 'Peak memory'],
    rows: drills.map(({ name, lost, duplicated, fenced, unservedSeconds, handoffs, peakBytes }) => [
      { code: name },
      resultOf(checks[name]),
      count(lost),
      count(duplicated),
      count(fenced),
      time(unservedSeconds),
      time(handoffs?.longestPauseSeconds),
      peakBytes === null ? 'n/a' : formatValue(peakBytes, 'bytes'),
    ]),
  };
}

export function drillSections(run: DrillRun, checks: Checks): Section[] {
  const { drills, scenario, leaseSeconds } = run;
  const { objects, churn, replicas, key } = scenario;
  const load = `${countOf(objects.count, 'object')}, ${formatNumber(churn.rate)} writes a second, ${countOf(replicas, 'replica')}, ${key} key`;
  const timers = `A lease of ${leaseSeconds} s, with the other timers and the reconnect backoff cut short to match. With the library's defaults, recovery takes longer.`;
  const isOwn = scenario.controller.command !== undefined;
  const overview: Block[] = [
    (isOwn ? ownTable : summaryTable)(drills, checks),
    { type: 'paragraph', text: isOwn ? OWN_KEY : KEY },
    { type: 'facts', facts: [...runFacts(run), ['Load', load], ['Timers', isOwn ? "The controller's own." : timers]] },
    checksTable(checks),
    commandBlock([run]),
  ];
  return [
    { title: 'Drills', blocks: overview },
    { title: 'What happened in each drill', blocks: drills.flatMap((drill) => drillBlocks(drill, run)) },
  ];
}

function drillBlocks(drill: DrillResult, run: DrillRun): Block[] {
  const storms = drill.storms.map(({ listBudget, peakLists, recoverySeconds }) => [
    listBudget === null ? 'none' : formatNumber(listBudget),
    formatNumber(peakLists),
    formatValue(recoverySeconds, 'seconds'),
  ]);
  return [
    { type: 'heading', text: drill.name },
    {
      type: 'paragraph',
      text: [DRILL_FAULTS[drill.name], ...outcomes(drill, run).map(({ sentence }) => sentence)].join(' '),
    },
    { type: 'list', items: drill.findings.map(({ kind, detail }) => [{ code: kind }, `: ${detail}`]) },
    { type: 'table', columns: ['List budget', 'Most lists at once', 'Recovery'], rows: storms },
    ...(drill.own ? [] : [timelineCharts(drill)]),
    timelineTable(drill),
  ];
}
