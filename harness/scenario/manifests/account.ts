import { z } from 'zod';
import { InputError } from '../../process/errors.js';
import type { Scenario } from '../schema.js';
import type { ManifestDocument } from './documents.js';

export interface Account {
  namespace: string;
  name: string;
}

const subjects = z.array(z.object({ kind: z.string(), name: z.string(), namespace: z.string().optional() })).catch([]);

/** The ServiceAccount that the controller runs as. Undefined if the manifests give rights to none. */
export function accountOf({ controller }: Scenario, setup: ManifestDocument[]): Account | undefined {
  const bound = setup
    .filter(({ object }) => object.kind.endsWith('RoleBinding'))
    .flatMap(({ object }) =>
      subjects
        .parse(object.subjects)
        .filter(({ kind }) => kind === 'ServiceAccount')
        .map(({ name, namespace }) => `${namespace ?? object.metadata.namespace ?? 'default'}/${name}`),
    );
  const choices = controller.serviceAccount === undefined ? [...new Set(bound)] : [controller.serviceAccount];
  if (choices.length > 1) {
    throw new InputError(
      `setup.manifests gives rights to several ServiceAccounts: ${choices.join(', ')}. ` +
        "Set controller.serviceAccount to the controller's.",
    );
  }
  const [namespace, name] = choices[0]?.split('/') ?? [];
  return namespace && name ? { namespace, name } : undefined;
}
