import { z } from 'zod';

export const PLACEHOLDERS = ['kubeconfig', 'index', 'count', 'selector', 'start', 'end', 'certDir', 'port'] as const;
export type Placeholder = (typeof PLACEHOLDERS)[number];
/** Not after a `$`, where the braces are a shell's. */
export const PLACEHOLDER = /(?<!\$)\{([A-Za-z]+)\}/g;

const word = z.union([z.string(), z.number(), z.boolean()]);
const command = z.array(word).min(1).optional();

/** The settings of the user's own controller. All are absent for the built-in one. */
export const ownControllerSettings = {
  command: command.describe(
    'Your controller, as a list of the program and its arguments. It is started once for each replica, with no shell.',
  ),
  baselineCommand: command.describe('The command for arms other than server-side, with its own sharding flags.'),
  selector: z
    .enum(['inject', 'own'])
    .optional()
    .describe('inject, the default: the proxy adds the shard selector. own: the controller sends it.'),
  alsoShard: z
    .array(z.string().min(1))
    .optional()
    .describe('With the namespace key, further resources that get the injected selector, such as deployments.apps.'),
  env: z.record(z.string(), word).optional().describe("The controller's environment. Its values are never saved."),
  envSource: z.string().optional().describe('Set by shardbench: the scenario file that holds the values of env.'),
  directory: z.string().min(1).optional().describe("Where the command runs. Default: the scenario file's folder."),
  serviceAccount: z
    .string()
    .regex(/^[a-z0-9-]+\/[a-z0-9.-]+$/, 'it must be namespace/name')
    .optional()
    .describe('Who the controller runs as. Default: the one account that setup.manifests gives rights to.'),
  syncSeconds: z
    .number()
    .min(1)
    .max(3600)
    .optional()
    .describe('How long the controller may take to list, at its start and after a 410. Default: 60.'),
};
