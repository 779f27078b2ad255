import { sum } from '../../measure/samples.js';
import type { Batch, LoadtestRun } from '../../run/loadtest.js';
import { ROLES } from '../../scenario/arms.js';
import { loadtestSchema, MIN_P99_SAMPLES } from '../../scenario/loadtest-schema.js';
import { checkOf, failures, type Assessment, type Checks } from '../assessment.js';
import { BUSY_SHARE } from '../comparison/rate-check.js';
import type { Block } from '../document.js';
import { countOf, formatNumber, formatValue } from '../format.js';
import { armLabel } from '../load-wording.js';
import { FEWEST_TRIALS } from '../paired.js';
import { checksTable, commandBlock, onCluster, runFacts } from '../run-blocks.js';
import { endingChecks } from '../validity.js';
import { resultsOf } from './results.js';

const TITLES = { 'list-latency': 'List latency', throughput: 'Throughput' };

/** `list-latency` passes or fails on the candidate's threshold. `throughput` judges nothing. */
export function assessLoadtest(run: LoadtestRun): Assessment {
  const { test, scenario, trials, ending } = run;
  const answered = sum(batchesOf(run).map(({ succeeded }) => succeeded));
  const complete = checkOf(batchFaults(run), `All ${countOf(answered, 'request')} were sent and answered.`);
  const validity = { ...(trials.length > 0 && { 'requests-complete': complete }), ...endingChecks(ending) };
  const valid = failures(validity).length === 0;
  const thresholds = valid && trials.length > 0 && test === 'list-latency' ? thresholdChecks(run) : {};
  const checks = { ...validity, ...thresholds };
  const passed = ending.state === 'completed' ? 'pass' : 'inconclusive';
  const judged = failures(thresholds).length > 0 ? 'fail' : test === 'throughput' ? null : passed;
  const results = valid && trials.length > 0 ? resultsOf(run) : undefined;
  const blocks: Block[] = [
    { type: 'paragraph', text: method(run) },
    ...(results?.blocks ?? []),
    { type: 'facts', facts: [...runFacts(run), ['Generator', run.generator ?? 'none was started']] },
    checksTable(checks),
    commandBlock([run]),
  ];
  const busyGenerator = batchesOf(run).some(({ generatorCores }) => (generatorCores ?? 0) > BUSY_SHARE);
  return {
    title: `${TITLES[test]} of ${scenario.candidate} against ${scenario.baseline} ${onCluster(run)}`,
    verdict: valid ? judged : 'invalid',
    reasons: [...failures(checks), ...(results?.sentences ?? [])],
    caveats: [
      ...(results && trials.length < FEWEST_TRIALS
        ? [`With ${countOf(trials.length, 'trial')}, the ${test} test is exploratory.`]
        : []),
      ...(busyGenerator
        ? ['autocannon filled a core, so its throughput is a lower bound, and may hide a difference.']
        : []),
    ],
    checks,
    answers: {},
    sections: [{ title: `Load test: ${test}`, blocks }],
    summary: results?.table,
    json: { [test === 'throughput' ? 'throughput' : 'listLatency']: results?.json ?? null },
  };
}

/** What makes the run invalid: latency that leaves out failed or unsent requests would flatter. */
export function batchFaults(run: LoadtestRun): string[] {
  const fewest = run.test === 'list-latency' ? MIN_P99_SAMPLES : 1;
  return batchesOf(run).flatMap(({ place, failed, dropped, succeeded }) => {
    if (failed > 0) return [`${place}: ${countOf(failed, 'request')} failed.`];
    if (dropped > 0) return [`${place}: k6 dropped ${countOf(dropped, 'iteration')}. Lower loadtest.listRate.`];
    return succeeded < fewest ? [`${place}: only ${countOf(succeeded, 'request')} finished.`] : [];
  });
}

function batchesOf({ trials, scenario }: LoadtestRun): (Batch & { place: string })[] {
  return trials.flatMap((trial, index) =>
    ROLES.flatMap((role) =>
      trial[role].map((batch) => ({
        ...batch,
        place: `Trial ${index + 1}, ${armLabel(scenario, role)}, ${batch.name}`,
      })),
    ),
  );
}

function thresholdChecks({ trials, scenario }: LoadtestRun): Checks {
  const most = formatValue(loadtestSchema.parse(scenario.loadtest ?? {}).listSeconds, 'seconds');
  const faults = trials
    .flatMap(({ candidate }) => candidate)
    .filter(({ thresholdHeld }) => thresholdHeld === false)
    .map(({ name }) => `The p99 of the candidate's ${name} lists was over ${most}.`);
  return { 'list-threshold': checkOf(faults, `The p99 of the candidate's lists was within ${most} in every trial.`) };
}

function method({ test, scenario, trials, arrivalRate }: LoadtestRun): string {
  const scale = `${countOf(trials.length, 'trial')} over ${countOf(scenario.objects.count, 'object')}`;
  const replicas = countOf(scenario.replicas, 'replica');
  if (test === 'throughput') {
    return (
      `${scale}, gate off against gate on, each with ${replicas} that watch everything. One object is listed or patched ` +
      'at a time, with a reply of metadata only, as fast as the server answers. The generator shares the cores.'
    );
  }
  const rate = arrivalRate === null ? '' : `, at ${formatNumber(arrivalRate)} lists a second`;
  return (
    `${scale}${rate}, in JSON and with no writes going on. A sharded list is that of one of ${replicas}. ` +
    `A cached list has resourceVersion=0, a consistent one has none, and a paged one has ${formatNumber(scenario.wire.pageSize)} objects a page.`
  );
}
