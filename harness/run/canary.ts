// What the rollout canary saw. Its verdict is derived from this, never stored in it.
import { z } from 'zod';

/** `unproven`: nothing showed whether the server filters. */
const filtering = z.enum(['filtered', 'ignored', 'unproven']);
export type Filtering = z.infer<typeof filtering>;

const serverFinding = z.object({
  /** The address that the server advertises. */
  name: z.string(),
  version: z.string(),
  /** From its metrics; null if they may not be read. */
  gate: z.boolean().nullable(),
  /** Whether its list echoed the selector in shardInfo. Lists of custom resources never do. */
  acknowledged: z.boolean(),
  list: filtering,
  watch: filtering,
  /** Why something is unproven. */
  note: z.string().optional(),
  connections: z.number(),
});
export type ServerFinding = z.infer<typeof serverFinding>;

export const canarySchema = z.object({
  servers: z.array(serverFinding),
  /** Servers that were told apart. */
  seen: z.number(),
  /** How many there should be; null if nothing says. */
  expected: z.number().nullable(),
  /** Fresh connections made to the cluster's own address. */
  sampledConnections: z.number(),
  /** That address moved one connection's requests between servers, so its answers belong to no one server. */
  balancesRequests: z.boolean(),
  /** `named` ones came from the user; the others from the cluster's records, or are the cluster's own address. */
  unreached: z.array(z.object({ address: z.string(), reason: z.string(), named: z.boolean() })),
  /** The resource that the watches were tried on, if the one in question had no object. */
  standIn: z.string().nullable(),
});
export type Canary = z.infer<typeof canarySchema>;
