import { z } from 'zod';
import { conductFinding } from './own-controller.js';

export const FORMAT_VERSION = 1;

/** A comparison measures its informer and the drills the whole of it, so runs of both kinds speak of one controller. */
export const BUILT_IN_CONTROLLER = 'the built-in controller';

export const verdictSchema = z.enum(['pass', 'fail', 'inconclusive', 'invalid']);
export type Verdict = z.infer<typeof verdictSchema>;

const clusterDescription = z.object({
  kind: z.enum(['local', 'kind', 'existing']),
  /** For people: "local control plane", or a context's name. */
  name: z.string(),
  serverVersion: z.string(),
  /** Those that bear on the result; never paths, ports or secrets. */
  apiServerFlags: z.array(z.string()),
  /** The API servers' CPU before the run put any load on them, where others use them too. */
  idleCores: z.number().optional(),
  /** How this cluster differs from production, a sentence each. */
  differences: z.array(z.string()),
});
export type ClusterDescription = z.infer<typeof clusterDescription>;

const ending = z.discriminatedUnion('state', [
  // Also the state of a run that was killed outright.
  z.object({ state: z.literal('running') }),
  z.object({ state: z.literal('completed') }),
  z.object({ state: z.literal('interrupted') }),
  z.object({ state: z.literal('invalid'), check: z.string(), reason: z.string() }),
  // The user's controller did what fails a run, and left nothing more to measure.
  z.object({ state: z.literal('failed'), findings: z.array(conductFinding) }),
  z.object({ state: z.literal('could-not-run'), reason: z.string() }),
]);
export type Ending = z.infer<typeof ending>;

/** What every kind of run records. Each kind extends it, with its own `kind`. */
export const envelopeSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  /** The name of the run's folder. */
  id: z.string(),
  startedAt: z.iso.datetime(),
  elapsedSeconds: z.number(),
  /** The arguments after `shardbench` that repeat the run. */
  command: z.array(z.string()),
  tool: z.object({ version: z.string(), node: z.string() }),
  host: z.object({
    platform: z.string(),
    arch: z.string(),
    cpuModel: z.string(),
    cores: z.number(),
    memoryBytes: z.number(),
  }),
  /** Null if the run ended before it reached a cluster. */
  cluster: clusterDescription.nullable(),
  ending,
});
export type Envelope = z.infer<typeof envelopeSchema>;
