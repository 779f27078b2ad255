// Each command's code is loaded when it runs, so that help and usage errors are quick.
import { Argument, Command } from 'commander';
import { packageVersion } from '../process/package.js';
import { DRILL_NAMES } from '../scenario/drills.js';
import { LOAD_TESTS, type LoadTest } from '../scenario/load-tests.js';
import type { CapacityFlags } from './commands/capacity.js';
import type { CompareFlags } from './commands/compare.js';
import type { DrillFlags } from './commands/drill.js';
import type { LoadtestFlags } from './commands/loadtest.js';
import type { ReportFlags } from './commands/report.js';
import type { PreflightFlags } from './commands/preflight.js';
import type { Outcome } from './exit-codes.js';
import {
  onThisMachineOnly,
  repeatable,
  withClusterFlags,
  withOutputFlags,
  withScenarioFlags,
  withWorkersFlag,
} from './flags.js';
import type { Invocation } from './invocation.js';
import { withPreflightFlags } from './preflight-flags.js';

const COMPARISONS = {
  bench: 'run both arms, paired: the report to attach to an approval',
  baseline: "run the baseline arm alone, and save today's costs",
  sharded: 'run the candidate arm on the newest baseline, with that arm again as a live control',
};
export type ComparisonCommand = keyof typeof COMPARISONS;

export function createProgram(invocation: Invocation, finish: (outcome: Outcome) => void): Command {
  const program = new Command('shardbench')
    .description("Measures what Kubernetes' server-side sharded list and watch saves, costs and risks.")
    .version(packageVersion)
    .exitOverride();
  const running = (name: string): Command =>
    withClusterFlags(withOutputFlags(withScenarioFlags(program.command(name))));

  for (const [name, description] of Object.entries(COMPARISONS)) {
    const fallback = name === 'sharded' ? "the newest baseline's" : 'standard';
    withWorkersFlag(running(name))
      .description(description)
      .argument('[scenario]', `a preset, or a YAML or JSON file (default: ${fallback})`)
      .action(async (scenario: string | undefined, flags: CompareFlags) => {
        const { compareCommand } = await import('./commands/compare.js');
        finish(await compareCommand(name as ComparisonCommand, scenario, flags, invocation));
      });
  }

  withOutputFlags(program.command('report'))
    .description('render saved runs again, offline: one alone, a baseline with a candidate, or others joined to them')
    .argument('<run...>', "a run's folder, or its run.json")
    .option(
      '--set <limits.key=value>',
      'change a limit; the report says that it came after the run (repeatable)',
      repeatable,
    )
    .action(async (runs: string[], flags: ReportFlags, command: Command) => {
      const { reportCommand } = await import('./commands/report.js');
      finish(await reportCommand(runs, { ...flags, outGiven: command.getOptionValueSource('out') === 'cli' }));
    });

  onThisMachineOnly(running('drill'), 'kills API servers, and Pods are reached through them')
    .description('inflict faults on the sharded controller under churn, and audit what it did')
    .argument('[name...]', `any of: ${DRILL_NAMES.join(', ')} (default: all)`)
    .option('--scenario <scenario>', 'a preset or a file (default: 1,000 objects, 50 writes a second, 4 replicas)')
    .option('--lease-seconds <seconds>', "the replicas' lease, which sets the drills' other timers", '3')
    .action(async (names: string[], flags: DrillFlags) => {
      const { drillCommand } = await import('./commands/drill.js');
      finish(await drillCommand(names, flags, invocation));
    });

  withOutputFlags(withPreflightFlags(program.command('preflight')))
    .description('look at a real cluster, read-only: does every API server shard, and how would its load split?')
    .action(async (flags: PreflightFlags) => {
      const { preflightCommand } = await import('./commands/preflight.js');
      finish(await preflightCommand(flags, invocation));
    });

  onThisMachineOnly(running('capacity'), 'overloads and restarts API servers, and Pods are reached through them')
    .description('sweep sizes, search for the highest write rate, forecast a larger cluster, and compare storm shapes')
    .argument('[scenario]', 'a preset, or a YAML or JSON file (default: capacity)')
    .option('--fresh', 'start again, even if the newest run of this scenario was cut short')
    .action(async (scenario: string | undefined, flags: CapacityFlags) => {
      const { capacityCommand } = await import('./commands/capacity.js');
      finish(await capacityCommand(scenario, flags, invocation));
    });

  onThisMachineOnly(running('loadtest'), 'runs k6 or autocannon on this machine')
    .description('time sharded against whole lists with k6, or saturate the server with autocannon, gate off and on')
    .addArgument(new Argument('<name>', 'the test').choices(LOAD_TESTS))
    .argument('[scenario]', 'a preset, or a YAML or JSON file (default: loadtest)')
    .action(async (test: LoadTest, scenario: string | undefined, flags: LoadtestFlags) => {
      const { loadtestCommand } = await import('./commands/loadtest.js');
      finish(await loadtestCommand(test, scenario, flags, invocation));
    });

  program
    .command('clean')
    .description('remove what a killed run left behind')
    .action(async () => {
      const { cleanCommand } = await import('./commands/clean.js');
      finish(await cleanCommand());
    });

  return program;
}
