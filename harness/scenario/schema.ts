// The shape of a scenario. Saved runs are read with it too, so rules that only new input must meet are in rules.ts.
import { z } from 'zod';
import { SHARD_KEYS } from '../sharding/shard.js';
import { ARM_NAMES } from './arms.js';
import { capacitySchema } from './capacity-schema.js';
import { ownControllerSettings } from './controller-schema.js';
import { builtInControllerSettings } from './light-schema.js';
import { loadtestSchema } from './loadtest-schema.js';
import { METRIC_NAMES } from './metrics.js';
import { workersSchema } from './workers-schema.js';

const count = (min: number, max: number): z.ZodNumber => z.number().int().min(min).max(max);
const file = z.string().min(1);
const share = z.number().min(0).max(1_000_000).default(0);

const limit = z.strictObject({
  maxRatio: z.number().positive().nullish().describe('The most that candidate over baseline may be: 1.1 is 10% worse.'),
  max: z.number().nullish().describe("The most that the candidate may show, in the metric's base unit."),
  min: z.number().nullish().describe("The least that the candidate may show, in the metric's base unit."),
});
export type Limit = z.infer<typeof limit>;

export const scenarioSchema = z.strictObject({
  objects: z
    .strictObject({
      count: count(1, 1_000_000).default(5000).describe('How many objects exist when a trial starts.'),
      namespaces: z
        .union([count(1, 20_000), z.array(z.string()).min(1).max(20_000), z.record(z.string(), z.number().positive())])
        .default(20)
        .describe("A count of namespaces, a list of their names, or each name with its weight in the objects' spread."),
      size: count(1000, 1_000_000)
        .default(6000)
        .describe('Bytes of the built-in Pod, as the server returns it in JSON. A template sets its own.'),
      template: file.optional().describe('A YAML or JSON file of your own objects, to copy in place of the Pod.'),
      kind: z.string().optional().describe('Which kind to copy, if the template holds several.'),
      crd: file.optional().describe("A file that holds the template's CustomResourceDefinition."),
    })
    .prefault({})
    .describe('The objects that the controller watches.'),
  churn: z
    .strictObject({
      rate: z.number().positive().max(100_000).default(200).describe('Writes per second.'),
      writers: count(1, 64).default(1).describe('How many processes split the objects and the rate.'),
      mix: z
        .strictObject({
          update: share.describe('The weight of updates.'),
          create: share.describe('The weight of creates.'),
          delete: share.describe('The weight of deletes.'),
        })
        .default({ update: 80, create: 10, delete: 10 })
        .describe('Relative weights of the kinds of write. A kind that is left out has weight 0.'),
      patch: z
        .record(z.string(), z.json())
        .optional()
        .describe('What an update changes, as a JSON merge patch. {n} in its strings differs for each write.'),
      hot: z
        .strictObject({
          objects: count(1, 1_000_000).describe('How many objects are hot. They are never deleted.'),
          share: z.number().positive().max(1).describe('The share of all updates that goes to them, such as 0.8.'),
        })
        .optional()
        .describe('A few objects that take more than their share of the updates.'),
    })
    .prefault({})
    .describe('The writes that run throughout a trial.'),
  replicas: count(1, 1024).default(4).describe('How many replicas share the objects.'),
  key: z.enum(SHARD_KEYS).default('uid').describe("The field whose hash decides an object's shard."),
  wire: z
    .strictObject({
      list: z.enum(['paged', 'streaming']).default('paged').describe('How a replica fetches its first state.'),
      pageSize: count(1, 1_000_000).default(500).describe('Objects asked for in each page of a paged list.'),
      gzip: z.boolean().default(true).describe('Whether replicas accept compressed responses.'),
    })
    .prefault({})
    .describe('How replicas talk to the API server.'),
  baseline: z.enum(ARM_NAMES).default('client-side').describe('The arm that stands for today.'),
  candidate: z.enum(ARM_NAMES).default('server-side').describe('The arm that is judged against the baseline.'),
  trials: count(1, 200).default(6).describe('One trial is one sample. Fewer than five is exploratory.'),
  steadySeconds: z.number().min(0.5).max(3600).default(6).describe('Seconds of steady churn measured in each trial.'),
  cluster: z
    .strictObject({
      apiServerFlags: z.array(z.string()).default([]).describe('Extra kube-apiserver flags, each as --name=value.'),
    })
    .prefault({})
    .describe('Settings of the control planes that shardbench starts.'),
  controller: z
    .strictObject({ ...builtInControllerSettings, ...ownControllerSettings })
    .prefault({})
    .describe("The controller that is measured. Without a command it is shardbench's own."),
  setup: z
    .strictObject({
      manifests: z.array(file).default([]).describe("Files and folders with the controller's CRDs, RBAC and the like."),
    })
    .optional()
    .describe('What is applied to the cluster before the objects are created.'),
  workers: workersSchema.optional().describe('The Pods of --workers kubernetes.'),
  capacity: capacitySchema.optional().describe('Settings of the capacity command.'),
  loadtest: loadtestSchema.optional().describe('Settings of loadtest list-latency.'),
  limits: z
    .partialRecord(z.enum(METRIC_NAMES), limit.nullable())
    .default({})
    .describe('Limits by metric, such as {maxRatio: 1.1}, merged over the defaults. null removes one.'),
});

export type Scenario = z.infer<typeof scenarioSchema>;
