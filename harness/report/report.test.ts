import { describe, expect, test } from 'vitest';
import { InputError } from '../process/errors.js';
import type { ArmTrial, ComparisonRun } from '../run/comparison.js';
import { madeUpRun, scaled, withCandidate } from './fixtures/made-up-run.js';
import { renderHtml } from './html.js';
import { renderMarkdown } from './markdown.js';
import { differencesBetween } from './matching.js';
import { buildReport } from './report.js';
import { renderSummary } from './summary.js';
import { validityChecks } from './validity.js';

const CPU = 'apiserver.cpu.steady';
const healthy = madeUpRun();
const jsonOf = (...runs: ComparisonRun[]) => buildReport(runs).json;
const reasonsOf = (...runs: ComparisonRun[]) => jsonOf(...runs).reasons.join('\n');
const losing = (run: ComparisonRun) =>
  withCandidate(
    run,
    ({ audit }, index) => index === 2 && audit.findings.push({ kind: 'stale', count: 1, examples: ['a/pod-7'] }),
  );

describe('the verdict', () => {
  test('passes a healthy run, and says what fell and what did not change', () => {
    const { verdict, metrics, answers, caveats } = jsonOf(healthy);
    expect(verdict).toBe('pass');
    expect(caveats).toEqual([]);
    expect(metrics!['network.bytes.steady'].ratio!.estimate).toBeCloseTo(0.25, 3);
    expect(metrics!.duplicates).toMatchObject({ ratio: null, difference: { estimate: 0 } });
    expect(answers.worth.sentences.join(' ')).toMatch(
      /What fell: steady traffic by 75%.*No measurable change in steady API server CPU \(-1.1% to \+1.1%\)/,
    );
    expect(answers.available.headline).toBe('Not tested');
  });

  test.each(['baseline=single', 'baseline=server-side', 'candidate=gate-only'])(
    'passes %s, and claims no saving',
    (arms) => {
      expect(jsonOf(madeUpRun([arms]))).toMatchObject({
        verdict: 'pass',
        answers: { worth: { headline: 'No saving was shown' } },
      });
    },
  );

  test('fails when the whole interval is over a limit', () => {
    const { verdict, reasons, answers } = jsonOf(scaled(healthy, CPU, 1.2));
    expect(verdict).toBe('fail');
    expect(reasons).toEqual([expect.stringMatching(/broke its limit \(apiserver.cpu.steady.*\+20%/)]);
    expect(answers.safe.tone).toBe('bad');
    expect(answers.worth.sentences).toContain('What rose: steady API server CPU by 20%.');
  });

  test("is inconclusive when the workers' clocks could put a lag on either side of its limit", () => {
    const within = (uncertaintySeconds: number) =>
      withCandidate(healthy, (arm) => (arm.clocks = { largestOffsetSeconds: 60, uncertaintySeconds }));
    expect(jsonOf(within(0.05)).verdict).toBe('pass');
    expect(renderMarkdown(buildReport([within(0.05)]))).toMatch(/offsets of up to 60 s; .* within 50 ms/);
    expect(jsonOf(within(1)).verdict).toBe('inconclusive');
    expect(reasonsOf(within(1))).toContain('clocks are known only to 1 s');
  });

  test("is inconclusive when the Pods' clocks could put a ratio of lags on either side of its limit", () => {
    const lagSeconds = healthy.trials[0]!.candidate!.values['event.lag.p99']!;
    const verdictWithin = (share: number) => {
      const clocks = { largestOffsetSeconds: 0, uncertaintySeconds: share * lagSeconds };
      const run = { ...withCandidate(healthy, (arm) => (arm.clocks = clocks)), pods: { nodes: 2, runtimes: ['v24'] } };
      run.scenario = { ...run.scenario, limits: { 'event.lag.p99': { maxRatio: 1.5 } } };
      return jsonOf(run).verdict;
    };
    expect([verdictWithin(0.01), verdictWithin(0.3), verdictWithin(2)]).toEqual([
      'pass',
      'inconclusive',
      'inconclusive',
    ]);
  });

  test('says so when steady churn nearly filled the machine', () => {
    const crowded = withCandidate(healthy, ({ values }) => (values['controller.cpu.steady'] = 0.9));
    expect(jsonOf(crowded).caveats).toEqual([expect.stringMatching(/used up to \d\d% of this machine's cores/)]);
  });

  test("a storm with too few writes is invalid if it is the candidate's, and a caveat if it is the baseline's", () => {
    const starved = (role: 'baseline' | 'candidate') => {
      const run = structuredClone(healthy);
      const [restart, storm] = [48, 60].map((planned) => ({ planned, acknowledged: 45 }));
      run.trials[1]![role]!.faultWrites = { restart, storm };
      return jsonOf(run);
    };
    expect(starved('candidate')).toMatchObject({
      verdict: 'invalid',
      reasons: [expect.stringContaining("Trial 2: only 45 of 60 writes went through during the candidate's storm")],
    });
    expect(starved('baseline')).toMatchObject({ verdict: 'pass', caveats: [expect.stringContaining('are a floor')] });
  });

  test('names a rise in a count of faults, which has no ratio', () => {
    const { answers } = jsonOf(withCandidate(healthy, ({ values }) => (values['apiserver.rejected'] = 40)));
    expect(answers.worth.sentences).toContain('What rose: requests refused with 429 by 40 a trial.');
  });

  test('is inconclusive when the interval holds the limit, and says how many trials would settle it', () => {
    const noisy = scaled(healthy, CPU, [0.95, 1.15, 1, 1.12, 0.97, 1.1]);
    expect(jsonOf(noisy).verdict).toBe('inconclusive');
    expect(reasonsOf(noisy)).toMatch(/fresh run with about \d\d trials/);
  });

  test('ranks invalid over fail, and fail over inconclusive', () => {
    const noisy = scaled(healthy, CPU, [0.9, 1.3, 1, 1.2, 0.9, 1.1]);
    expect(jsonOf(losing(noisy)).verdict).toBe('fail');
    expect(jsonOf(withCandidate(losing(noisy), ({ storm }) => (storm.expired = 0))).verdict).toBe('invalid');
  });

  test('fails on one stale object, whatever the limits, without stopping the run', () => {
    const run = losing(madeUpRun(['limits.coverage=null']));
    expect(jsonOf(run)).toMatchObject({ verdict: 'fail', checks: { coverage: { ok: false } } });
    expect(reasonsOf(run)).toMatch(/Trial 3, server-side.*a\/pod-7/);
    expect(Object.values(validityChecks(run)).every(({ ok }) => ok)).toBe(true);
  });

  test('judges a count by its worst trial', () => {
    const run = withCandidate(
      madeUpRun(['limits.duplicates.max=1']),
      ({ values }, index) => (values.duplicates = index ? 0 : 2),
    );
    expect(jsonOf(run).verdict).toBe('fail');
  });

  test('lets one trial pass no ratio, and labels few trials exploratory', () => {
    const { verdict, metrics, caveats } = jsonOf(madeUpRun(['trials=1']));
    expect(verdict).toBe('inconclusive');
    expect(metrics![CPU].ratio).toMatchObject({ low: null, high: null });
    expect(caveats.join()).toContain('exploratory');
    expect(jsonOf(madeUpRun(['trials=5'])).exploratory).toBe(false);
  });

  test.each(['running', 'interrupted'] as const)('does not pass a run that is %s, however good its trials', (state) => {
    for (const finished of [0, 5]) {
      const run = { ...healthy, trials: healthy.trials.slice(0, finished), ending: { state } };
      expect(jsonOf(run).verdict).toBe('inconclusive');
      expect(renderHtml(buildReport([run]))).toContain(`after ${finished} of 6 trials`);
      expect(Object.values(validityChecks(run)).filter(({ ok }) => !ok)).toEqual([]);
    }
  });

  test('is null for a healthy baseline alone', () => {
    const { verdict, metrics } = jsonOf(madeUpRun([], ['baseline']));
    expect(verdict).toBeNull();
    expect(metrics![CPU]).toMatchObject({ baseline: { values: expect.any(Array) }, candidate: null, ratio: null });
  });
});

describe('missing measurements', () => {
  const without = (run: ComparisonRun, lacks: (index: number) => boolean) =>
    withCandidate(run, ({ values, unavailable }, index) => {
      if (!lacks(index)) return;
      values[CPU] = undefined;
      unavailable[CPU] = '/metrics is forbidden';
    });

  test('cannot pass a limit, even when only one trial lacks them', () => {
    for (const run of [without(healthy, () => true), without(healthy, (index) => index === 1)]) {
      expect(jsonOf(run).verdict).toBe('inconclusive');
      expect(reasonsOf(run)).toContain('/metrics is forbidden');
    }
  });

  test('do not shift the pairs of the other trials', () => {
    const drifting = structuredClone(healthy);
    drifting.trials.forEach(
      ({ baseline, candidate }, index) => (baseline!.values[CPU] = candidate!.values[CPU] = 2 ** index),
    );
    expect(jsonOf(without(drifting, (index) => index === 0)).metrics![CPU].ratio).toEqual({
      estimate: 1,
      low: 1,
      high: 1,
    });
  });

  test('pass once the limits are removed, and then the first lines say so', () => {
    const report = buildReport([
      without(madeUpRun([`limits.${CPU}=null`, 'limits.apiserver.cpu.storm=null']), () => true),
    ]);
    expect(report.json.verdict).toBe('pass');
    expect(report.json.answers.safe.tone).toBe('unsure');
    for (const text of [renderMarkdown(report), renderSummary(report)]) {
      expect(text.split('\n').slice(0, 3).join()).toContain('The API server was not measured.');
    }
  });
});

describe('an invalid run', () => {
  const faults: [string, RegExp, (arm: ArmTrial) => unknown][] = [
    ['gate-state', /gate is off on server-side-server/, ({ servers }) => (servers[0]!.gate = false)],
    [
      'selector-honoured',
      /ignored the shard selector.*watch cache off/,
      ({ filtering }) => (filtering.foreignObjects = 1),
    ],
    ['rate-achieved', /150 of 200.*wait for the API server/, ({ steady }) => (steady.achievedRate = 150)],
    [
      'rate-achieved',
      /refused 100 writes/,
      ({ steady }) => ((steady.achievedRate = 150), (steady.writes.refused = 100)),
    ],
    [
      'rate-achieved',
      /machine's CPU.*etcd used 1.20/,
      ({ steady }) => ((steady.achievedRate = 150), (steady.otherCores.etcd = 1.2)),
    ],
    ['equal-work', /200 writes a second and the candidate 230/, ({ steady }) => (steady.achievedRate = 230)],
    ['equal-work', /100 writes a second accepted .* candidate 91/, ({ steady }) => (steady.writes.acknowledged = 546)],
    ['equal-work', /5,000 objects and the candidate 4,000/, ({ audit }) => (audit.liveObjects = 4000)],
    ['equal-work', /replica 2 .* had stalled/, ({ replicas }) => (replicas[2]!.steadyEvents = 0)],
    ['no-unplanned-restart', /restarted/, ({ servers }) => (servers[0]!.restarted = true)],
    ['storm-forced', /3 of 4 replicas/, ({ storm }) => (storm.expired = 3)],
    [
      'ledger-agrees',
      /a\/b/,
      ({ audit }) => audit.findings.push({ kind: 'ledger-mismatch', count: 1, examples: ['a/b'] }),
    ],
  ];

  test.each(faults)('fails %s with %s', (check, detail, plant) => {
    const { verdict, checks } = jsonOf(withCandidate(healthy, (arm, index) => index === 4 && plant(arm)));
    expect(verdict).toBe('invalid');
    expect(checks[check]).toEqual({ ok: false, detail: expect.stringMatching(detail) });
  });

  test('quotes the first failure when only the second twin refused writes', () => {
    const run = structuredClone(healthy);
    const { baseline, candidate } = run.trials[0]!;
    baseline!.steady.achievedRate = candidate!.steady.achievedRate = 150;
    Object.assign(candidate!.steady.writes, { acknowledged: 300, refused: 300 });
    candidate!.steady.firstFailure = 'A request to update a Pod failed: HTTP 422: no';
    expect(jsonOf(run).checks['rate-achieved']!.detail).toMatch(/refused 300 writes\. A request .* HTTP 422: no$/);
  });

  test('claims no saving anywhere', () => {
    const report = buildReport([
      { ...healthy, ending: { state: 'invalid', check: 'rate-achieved', reason: 'Too slow.' } },
    ]);
    expect(report.json.reasons).toEqual(['rate-achieved: Too slow.']);
    expect(Object.values(report.json.metrics!).filter(({ ratio, difference }) => ratio ?? difference)).toEqual([]);
    for (const text of [renderMarkdown(report), renderHtml(report), renderSummary(report)]) {
      expect(text).not.toMatch(/75%|MB\/s|<svg|What fell/);
    }
  });

  test('that reached no cluster still gives its reason and scenario', () => {
    const run: ComparisonRun = {
      ...healthy,
      cluster: null,
      trials: [],
      ending: { state: 'could-not-run', reason: 'No etcd.' },
    };
    expect(renderMarkdown(buildReport([run]))).toMatch(/Invalid.*No etcd\..*5,000 Pods/s);
  });
});

describe('separate runs', () => {
  const [before, after] = [madeUpRun([], ['baseline']), madeUpRun([], ['candidate'])];
  const outcomes = (...runs: ComparisonRun[]) =>
    Object.fromEntries(
      (jsonOf(...runs).limits as { metric: string; outcome: string }[]).map((each) => [each.metric, each.outcome]),
    );

  test('let bytes decide, and CPU only beyond a factor of 1.5', () => {
    expect(outcomes(before, after)).toMatchObject({
      'network.bytes.steady': 'pass',
      'apiserver.cpu.storm': 'pass',
      [CPU]: 'inconclusive',
    });
    expect(outcomes(before, scaled(after, CPU, 1.4))[CPU]).toBe('inconclusive');
    expect(outcomes(before, scaled(after, CPU, 1.8))[CPU]).toBe('fail');
    expect(jsonOf(before, after).metrics).toMatchObject({
      [CPU]: { unpaired: true },
      'network.bytes.steady': { unpaired: false },
    });
  });

  test('total their storms over windows of one length', () => {
    const brief = withCandidate(after, ({ storm, values }) => {
      storm.windowSeconds -= 1;
      values['network.bytes.storm']! -= values['network.bytes.steady']! / 2;
    });
    expect(jsonOf(before, brief).metrics!['network.bytes.storm'].ratio!.estimate).toBeCloseTo(0.25, 3);
  });

  test('cannot undo a failure against the live baseline', () => {
    expect(jsonOf(before, scaled(healthy, CPU, 1.2)).verdict).toBe('fail');
  });

  test('may be given in either order', () => {
    expect(jsonOf(after, before).metrics).toEqual(jsonOf(before, after).metrics);
  });

  test("never set a twin's CPU or storm against a lone server's", () => {
    const { metrics, verdict } = jsonOf({ ...before, layout: 'turns' }, scaled(after, CPU, 0.5));
    expect(metrics![CPU].ratio).toBeNull();
    expect(metrics!['network.bytes.storm'].ratio).toBeNull();
    expect(verdict).toBe('inconclusive');
  });

  test('are refused when they differ in more than the arm', () => {
    expect(differencesBetween(before, madeUpRun(['candidate=gate-only', 'trials=3', 'limits.coverage=null']))).toEqual(
      [],
    );
    const other = madeUpRun(['wire.gzip=false'], ['candidate']);
    other.cluster!.serverVersion = 'v1.36.3';
    expect(() => jsonOf(before, other)).toThrow(/wire.gzip: true against false\n.*"v1.37.2" against "v1.36.3"/);
    expect(() => jsonOf(before, before)).toThrow('given twice');
  });

  test('a saved baseline that disagrees in bytes is flagged, and one that differs in CPU is not', () => {
    const saved = (metric: string) => {
      const values = healthy.trials.map(({ baseline }) => ({ ...baseline!.values, [metric]: 1 }));
      return jsonOf({ ...healthy, savedBaseline: { id: 'old', startedAt: healthy.startedAt, values } });
    };
    expect(saved('network.bytes.steady')).toMatchObject({
      verdict: 'pass',
      caveats: [expect.stringContaining('disagree on steady traffic')],
    });
    expect(saved(CPU).caveats).toEqual([]);
  });
});

describe('limits changed after the run', () => {
  test('decide the verdict, and show beside the verdict that the run had earned', () => {
    const { json } = buildReport([scaled(healthy, CPU, 1.2)], { overrides: [`limits.${CPU}.maxRatio=1.3`] });
    expect(json.verdict).toBe('pass');
    expect(json.caveats).toEqual([
      expect.stringMatching(/changed after the run: apiserver.cpu.steady.*30%.*was.*10%.*verdict is fail/),
    ]);
  });

  test.each(['replicas=8', 'limits.nonsense.max=1'])('%s is bad input', (override) => {
    expect(() => buildReport([healthy], { overrides: [override] })).toThrow(InputError);
  });
});

test('earlier failures of the scenario stay in sight, however many runs follow them', () => {
  const earlier = Array.from({ length: 12 }, (_, index) => ({
    id: `run-${index}`,
    startedAt: healthy.startedAt,
    verdict: index === 0 ? ('fail' as const) : ('pass' as const),
  }));
  expect(renderMarkdown(buildReport([{ ...healthy, earlier }]))).toMatch(/4 older runs: 1 fail, 3 pass.*run-11/s);
});
