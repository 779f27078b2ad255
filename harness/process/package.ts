import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const manifestPath = require.resolve('shardbench/package.json');

export const { version: packageVersion } = require(manifestPath) as { version: string };

/** A file that ships with shardbench, whether it runs from source, from a build or from an install. */
export function packagePath(...segments: string[]): string {
  return join(dirname(manifestPath), ...segments);
}
