import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { Registry } from 'prom-client';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { packagePath } from '../process/package.js';
import { Metrics } from './metrics.js';

const RULES_FILE = packagePath('clusters/controller/alerts.yaml');
const rulesText = readFileSync(RULES_FILE, 'utf8');
const { rules } = parse(rulesText).groups[0];
const hasPromtool = (await execa('promtool', ['--version'], { reject: false })).exitCode === 0;

const steady = (value: number) => `${value}x60`;
const rising = (perMinute: number) => `0+${perMinute}x60`;

/** An hour of three replicas, of which `a` edits the table. */
const HEALTHY: Record<string, string> = { 'coverage_ratio a': steady(0.998), 'duplicate_ratio a': steady(0.002) };
for (const replica of ['a', 'b', 'c']) {
  const gauges = {
    lease_held: 1,
    table_generation: 7,
    selector_generation: 7,
    table_refused: 0,
    fallback: 0,
    probes_missed: 0,
    probe_lag_seconds: 0.02,
    range_load: 1000,
  };
  const counters = { reconnects_total: 0.2, lists_total: 0, foreign_objects_total: 0 };
  for (const [name, value] of Object.entries(gauges)) HEALTHY[`${name} ${replica}`] = steady(value);
  for (const [name, value] of Object.entries(counters)) HEALTHY[`${name} ${replica}`] = rising(value);
}

const FAULTS: [alert: string | undefined, instance: string | undefined, series: Record<string, string>][] = [
  [undefined, undefined, {}],
  // A takeover dips both for a minute.
  [undefined, undefined, { 'coverage_ratio a': '1x48 0.6 0.6', 'selector_generation b': '7x48 6 6' }],
  ['ShardCoverageLow', undefined, { 'coverage_ratio a': steady(0.75) }],
  ['ShardCoverageUnknown', undefined, { 'coverage_ratio a': '1x5' }],
  ['ShardDuplicates', undefined, { 'duplicate_ratio a': steady(2) }],
  ['ShardProbeMissed', 'b', { 'probes_missed b': steady(1) }],
  ['ShardSelectorStale', 'b', { 'selector_generation b': steady(6), 'table_generation b': steady(6) }],
  ['ShardTableRefused', undefined, { 'table_refused c': steady(1) }],
  ['ShardLeaseLost', 'b', { 'lease_held b': steady(0) }],
  ['ShardLagHigh', 'b', { 'probe_lag_seconds b': steady(9) }],
  [
    'ShardLagHigh',
    'b',
    {
      'queue_wait_seconds_bucket b 60': rising(1),
      'queue_wait_seconds_bucket b 300': rising(50),
      'queue_wait_seconds_bucket b +Inf': rising(50),
    },
  ],
  ['ShardReconnectsFrequent', 'b', { 'reconnects_total b': rising(30) }],
  ['ShardFallback', 'b', { 'fallback b': steady(1) }],
  ['ShardFallback', 'b', { 'foreign_objects_total b': rising(500) }],
  ['ShardLoadSkewed', undefined, { 'range_load b': steady(9000) }],
];

test.skipIf(!hasPromtool && !process.env.CI)(
  'promtool: each fault fires its alert and no other, and health fires none',
  async () => {
    const tests = FAULTS.map(([firing, instance, series]) => ({
      interval: '1m',
      input_series: Object.entries({ ...HEALTHY, ...series }).map(([key, values]) => {
        const [name, replica, le] = key.split(' ');
        return {
          series: `shardbench_controller_${name}{job="j",instance="${replica}"${le ? `,le="${le}"` : ''}}`,
          values,
        };
      }),
      alert_rule_test: rules.map(({ alert, labels, annotations }) => ({
        eval_time: '50m',
        alertname: alert,
        exp_alerts:
          alert === firing ? [{ exp_labels: { job: 'j', instance, ...labels }, exp_annotations: annotations }] : [],
      })),
    }));
    const folder = mkdtempSync(join(tmpdir(), 'alerts-test-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, 'test.yaml');
    writeFileSync(file, stringify({ rule_files: [RULES_FILE], tests }, { aliasDuplicateObjects: false }));

    const { exitCode, all } = await execa('promtool', ['test', 'rules', file], { reject: false, all: true });
    expect(exitCode, all).toBe(0);
    expect(rules.filter(({ alert }) => !FAULTS.some(([firing]) => firing === alert))).toEqual([]);
  },
);

test('the rules use only metrics that the controller exports', () => {
  const registry = new Registry();
  new Metrics(registry, { status: () => undefined, streams: () => [] });
  const used = rulesText.match(/shardbench_controller_\w+/g)!.map((name) => name.replace(/_bucket$/, ''));
  expect(used.filter((name) => !registry.getSingleMetric(name))).toEqual([]);
});
