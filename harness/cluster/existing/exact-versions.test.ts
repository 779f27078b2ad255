// A stub, since etcd counts from 1.
import { expect, test } from 'vitest';
import { requireExactVersions } from './exact-versions.js';

const check = (resourceVersion: string) =>
  requireExactVersions(
    { json: async <Body>() => ({ metadata: { resourceVersion } }) as Body },
    new AbortController().signal,
  );

test('a cluster is refused once its resource versions would be rounded', async () => {
  await expect(check('9007199254740991')).resolves.toBeUndefined();
  await expect(check('1750000000123456789')).rejects.toThrow('such as 1750000000123456789');
});
