import { z } from 'zod';

const DEFAULT_IMAGE = 'docker.io/library/node:24.21.0-bookworm-slim';

const quantity = z.union([
  z.number().positive(),
  z.string().regex(/^\d+(\.\d+)?([numkMGTPE]|[KMGTPE]i)?$/, 'write it as Kubernetes does, such as 500m or 2Gi'),
]);
const amounts = z.strictObject({
  cpu: quantity.optional(),
  memory: quantity.optional(),
  'ephemeral-storage': quantity.optional(),
});
const resources = z.strictObject({ requests: amounts.optional(), limits: amounts.optional() });

const toleration = z.strictObject({
  key: z.string().optional(),
  operator: z.enum(['Equal', 'Exists']).optional(),
  value: z.string().optional(),
  effect: z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']).optional(),
  tolerationSeconds: z.number().int().optional(),
});

export const workersSchema = z.strictObject({
  image: z
    .string()
    .regex(/^\S+$/, "an image's name has no spaces")
    .default(DEFAULT_IMAGE)
    .describe('Any image with Node 20.20 or later on its PATH.'),
  imagePullSecrets: z
    .array(z.string().regex(/^([a-z\d][-a-z\d]*\/)?[a-z\d][-.a-z\d]*$/, 'write NAMESPACE/NAME or NAME'))
    .default([])
    .describe('Each is NAMESPACE/NAME of a Secret to copy, or NAME of one that the cluster puts in every namespace.'),
  nodeSelector: z.record(z.string(), z.string()).default({}).describe('Labels of the nodes that workers may run on.'),
  tolerations: z.array(toleration).default([]).describe('As in a Pod.'),
  resources: z
    .strictObject({
      writer: resources.optional().describe("Requests and limits of each writer's Pod, and of the lister's."),
      replica: resources.optional().describe('Requests and limits of each Pod that watches.'),
    })
    .default({})
    .describe('As in a container. A request that is left out is sized from the scenario.'),
  patienceSeconds: z
    .number()
    .min(0)
    .max(3600)
    .default(15)
    .describe('How long a Pod may be refused, unschedulable or without its image. Raise it for an autoscaler.'),
  deadlineSeconds: z
    .number()
    .int()
    .min(1)
    .optional()
    .describe('When the cluster ends a Job, whatever has become of the run. Default: sized from the scenario.'),
});

export type WorkerSettings = z.infer<typeof workersSchema>;

export function workerSettings({ workers }: { workers?: WorkerSettings | undefined }): WorkerSettings {
  return workers ?? workersSchema.parse({});
}

export type CopiedSecret = Record<'source' | 'namespace' | 'name', string>;

/** The pull secrets that are to be copied from another namespace. */
export function copiedSecrets(settings: WorkerSettings | undefined): CopiedSecret[] {
  return [...new Set(settings?.imagePullSecrets)].flatMap((source) => {
    const [namespace = '', name] = source.split('/');
    return name === undefined ? [] : [{ source, namespace, name }];
  });
}
