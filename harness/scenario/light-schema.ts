import { z } from 'zod';

const encoding = z.enum(['json', 'protobuf']);
export type Encoding = z.infer<typeof encoding>;

/** The settings of shardbench's own replicas. */
export const builtInControllerSettings = {
  mode: z
    .enum(['full', 'light'])
    .optional()
    .describe(
      'full: a process for each replica, which decodes every object. light: all in one, reading only identities.',
    ),
  encoding: encoding.optional().describe('What light watchers ask for. Default: json. client-go asks for protobuf.'),
};
