import { Option, type Command } from 'commander';
import type { ClusterOptions } from '../cluster/open.js';
import { KUBERNETES_VERSIONS } from '../cluster/versions.js';
import { InputError } from '../process/errors.js';

export interface OutputFlags {
  out: string;
  json?: boolean;
}

export interface ScenarioFlags {
  set?: string[];
  dryRun?: boolean;
}

export type ClusterFlags = Partial<ClusterOptions>;

const EXISTING_CLUSTER_FLAGS = ['context', 'kubeconfig', 'endpoint', 'yes', 'allow-kind'];

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function withOutputFlags(command: Command): Command {
  return command
    .option('--out <dir>', 'the folder for results; each run gets a folder in it', 'results')
    .option('--json', "print the report's JSON on stdout, and everything else on stderr");
}

export function withScenarioFlags(command: Command): Command {
  return command
    .option('--set <key=value>', 'override a scenario key with a YAML value (repeatable)', repeatable)
    .option('--dry-run', 'print the resolved scenario and its expected time and memory, and start nothing');
}

export function withClusterFlags(command: Command): Command {
  command
    .addOption(new Option('--cluster <kind>', 'where to run (default: local)').choices(['local', 'kind', 'existing']))
    .addOption(
      new Option('--kubernetes <version>', 'the version to start (default: 1.37)').choices(KUBERNETES_VERSIONS),
    )
    .option('--binaries <dir>', 'a folder that holds kube-apiserver and etcd')
    .option('--kind-image <image>', 'with --cluster kind: another node image')
    .option('--keep', 'with --cluster kind: leave the clusters running');
  return withContextFlags(command)
    .option('--yes', 'with --cluster existing: put load on it without asking')
    .option(
      '--allow-kind <kind>',
      'with --cluster existing: create objects of this kind, other than Pods, without asking',
    );
}

export function withWorkersFlag(command: Command): Command {
  return command.addOption(workersOption());
}

/**
 * For a command that refuses existing clusters and Pods. Their flags stay, unlisted, so that trying them gets the reason.
 * `why` completes a sentence that starts with the command's name.
 */
export function onThisMachineOnly(command: Command, why: string): Command {
  for (const option of command.options) if (EXISTING_CLUSTER_FLAGS.includes(option.name())) option.hideHelp();
  return command.addOption(workersOption().hideHelp()).hook('preAction', () => {
    if (command.opts<ClusterFlags>().workers !== 'kubernetes') return;
    throw new InputError(`--workers kubernetes is for bench, baseline and sharded. ${command.name()} ${why}.`);
  });
}

export function withContextFlags(command: Command): Command {
  return command
    .option('--context <name>', "an existing cluster's context; the current one is never assumed")
    .option('--kubeconfig <file>', 'where that context is (default: KUBECONFIG, or ~/.kube/config)')
    .option('--endpoint <url>', "one of that cluster's API servers, by its own address (repeatable)", repeatable);
}

function workersOption(): Option {
  const description = 'run writers and replicas on this machine, or as Jobs in the cluster (default: local)';
  return new Option('--workers <where>', description).choices(['local', 'kubernetes']);
}
