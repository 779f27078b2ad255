// A standard `bench` as a user starts it, timed by the progress lines that it prints.
import { execa } from 'execa';
import { sum } from '../../harness/measure/samples.js';
import { packagePath } from '../../harness/process/package.js';
import { Workspace } from '../../harness/process/workspace.js';
import type { ComparisonRun } from '../../harness/run/comparison.js';
import { listRuns } from '../../harness/run/files.js';
import type { Row } from './row.js';

const SEEDING = /^Creating /;
const MEASURED_PHASE = /^Trial .*: (sync|steady churn|list latency|replica restart|relist storm)/;

export async function benchRows(signal: AbortSignal): Promise<Row[]> {
  await using workspace = await Workspace.create();
  const out = await workspace.folder('results');
  const steps = await timeSteps(['bench', '--out', out], signal);
  const secondsIn = (pattern: RegExp): number =>
    sum(steps.filter(({ line }) => pattern.test(line)).map(({ seconds }) => seconds));
  const { trials, scenario } = (await listRuns(out))[0]?.run as ComparisonRun;
  if (trials.length < scenario.trials) throw new Error(`The bench ended early: ${steps.at(-1)?.line}`);

  const windows = trials.map(({ baseline, candidate }) => ({
    ours: baseline?.steady.otherCores.coordinator ?? NaN,
    theirs: sum([baseline, candidate].map((arm) => arm?.values['apiserver.cpu.steady'] ?? NaN)),
  }));
  const wall = { ours: secondsIn(/^/) - secondsIn(SEEDING), theirs: secondsIn(MEASURED_PHASE) };
  return [
    {
      name: 'Coordinator CPU in a steady window',
      against: 'API servers',
      unit: 'cores',
      target: 0.02,
      rounds: windows,
    },
    { name: 'Wall time of a bench, less seeding', against: 'its phases', unit: 'seconds', target: 1.5, rounds: [wall] },
  ];
}

/** Each line of progress, with the time until the next. */
async function timeSteps(args: string[], cancelSignal: AbortSignal): Promise<{ line: string; seconds: number }[]> {
  const marks = [{ line: 'Starting', ms: performance.now() }];
  const program = packagePath('dist', 'scripts', 'shardbench.js');
  const options = { cancelSignal, reject: false, forceKillAfterDelay: false } as const;
  for await (const line of execa(process.execPath, [program, ...args], options).iterable({ from: 'stderr' })) {
    marks.push({ line, ms: performance.now() });
  }
  const endMs = performance.now();
  return marks.map(({ line, ms }, index) => ({ line, seconds: ((marks[index + 1]?.ms ?? endMs) - ms) / 1000 }));
}
