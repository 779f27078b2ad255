import { randomUUID } from 'node:crypto';
import { openSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

/** A descriptor for appending and reading. The file goes when it is closed or its process ends, however that ends. */
export function openNameless(folder: string): number {
  const path = join(folder, `shardbench-${randomUUID()}`);
  const file = openSync(path, 'ax+', 0o600);
  unlinkSync(path);
  return file;
}
