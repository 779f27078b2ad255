// What the recording proxy saw of the user's own controller.
import { z } from 'zod';

/** Each way that a controller can misbehave, and whether it can lose objects or void the saving, and so fails a run. */
export const FAILS_THE_RUN = {
  'controller-crashed': true,
  'never-synced': true,
  'selector-missing': true,
  'selector-invalid': true,
  'selector-on-list-only': true,
  'selector-on-watch-only': true,
  'selector-on-first-page-only': true,
  'selector-mismatch': true,
  'selector-on-delete': true,
  'range-hole': true,
  'range-overlap': true,
  'watch-not-resumed': true,
  'no-relist-after-410': true,
  'retry-without-backoff': false,
  'relist-without-410': false,
  'never-settled': false,
} as const;
export type ConductKind = keyof typeof FAILS_THE_RUN;

export const conductFinding = z.object({
  kind: z.enum(Object.keys(FAILS_THE_RUN) as ConductKind[]),
  detail: z.string(),
});
export type ConductFinding = z.infer<typeof conductFinding>;

const resourceTraffic = z.object({
  /** `pods`, or `deployments.apps`. */
  name: z.string(),
  watched: z.boolean(),
  /** Whether any request for it carried a shard selector. */
  sharded: z.boolean(),
  /** Response bodies as they were sent, without headers or TLS. */
  bytes: z.number(),
  writes: z.number(),
  conflicts: z.number(),
});
export type ResourceTraffic = z.infer<typeof resourceTraffic>;

/** Totals over one arm's replicas and one whole trial. */
export const ownEvidence = z.object({
  resources: z.array(resourceTraffic),
  /** How it read the scenario's resource: "streaming lists in protobuf, accepting gzip". */
  wires: z.array(z.string()),
  /** Each kind of request that got a 403: "list secrets". */
  forbidden: z.array(z.string()),
  findings: z.array(conductFinding),
  /** The proxies' own CPU, which is in no metric, and the median time that one adds to a small request. */
  proxy: z.object({ cpuSeconds: z.number(), addedSeconds: z.number() }),
});
export type OwnEvidence = z.infer<typeof ownEvidence>;

/** One entry for each resource, the heaviest first. */
export function totalTraffic(parts: readonly ResourceTraffic[]): ResourceTraffic[] {
  const totals = new Map<string, ResourceTraffic>();
  for (const part of parts) {
    const total = totals.get(part.name);
    totals.set(part.name, {
      name: part.name,
      watched: part.watched || !!total?.watched,
      sharded: part.sharded || !!total?.sharded,
      bytes: part.bytes + (total?.bytes ?? 0),
      writes: part.writes + (total?.writes ?? 0),
      conflicts: part.conflicts + (total?.conflicts ?? 0),
    });
  }
  return [...totals.values()].sort((a, b) => b.bytes - a.bytes);
}
