import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Side } from '../../harness/cluster/provider.js';
import { tokenOf } from '../../harness/experiment/loadtest/generator.js';
import { buildRig } from '../../harness/experiment/rig.js';
import { onStage, type Stage } from '../../harness/experiment/trial/stage.js';
import type { Endpoint } from '../../harness/kube/endpoint.js';
import { packagePath } from '../../harness/process/package.js';
import type { ManagedProcess } from '../../harness/process/workspace.js';
import { scenarioSchema } from '../../harness/scenario/schema.js';
import { QUIET_PROGRESS } from '../script.js';

/** What every contender reads from the file that `JOB` names, beside the fields of its own contest. */
export interface Job {
  endpoint: Endpoint;
  /** The same, for contenders that are not built on this project. */
  server: string;
  caFile: string;
  token: string;
}

/** One real server with the gate on, over these Pods. */
export async function onBed<Result>(
  objects: { count: number; template?: string | undefined },
  signal: AbortSignal,
  perform: (stage: Stage, side: Side) => Promise<Result>,
): Promise<Result> {
  const scenario = scenarioSchema.parse({ objects, replicas: 1, churn: { mix: { update: 1 } } });
  const clusterOptions = { cluster: 'local' } as const;
  await using rig = await buildRig({ scenario, clusterOptions, gates: [true], progress: QUIET_PROGRESS, signal });
  return await onStage(rig, ['gate-only'], (stage) => perform(stage, stage.plane.sides[0] as Side));
}

export function nodeContender(name: string, flags: string[]): string[] {
  return [process.execPath, ...flags, packagePath('dist/scripts/perf/contenders', `${name}.js`)];
}

export async function startContender(
  { rig: { workspace } }: Stage,
  [command = '', ...args]: string[],
  endpoint: Endpoint,
  fields: object,
): Promise<ManagedProcess> {
  const folder = await workspace.folder('job');
  const [caFile, jobFile] = [join(folder, 'ca.pem'), join(folder, 'job.json')];
  const token = tokenOf(endpoint);
  const job: Job = { endpoint, server: endpoint.server, caFile, token, ...fields };
  await writeFile(caFile, endpoint.ca ?? '');
  await writeFile(jobFile, JSON.stringify(job));
  return workspace.spawn('A contender', command, args, { env: { JOB: jobFile, SSL_CERT_FILE: caFile } });
}
