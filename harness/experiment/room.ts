import { statfs } from 'node:fs/promises';
import { tmpdir, totalmem } from 'node:os';
import { CannotRunError } from '../process/errors.js';
import { formatValue } from '../report/format.js';
import type { Estimate } from './estimate.js';

/** Refuses a run that would end in swapping, the OOM killer or a full disk. */
export async function requireRoom({ memoryBytes, diskBytes }: Estimate): Promise<void> {
  const { bavail, bsize } = await statfs(tmpdir());
  refuseAbove(memoryBytes, Math.min(totalmem(), process.constrainedMemory() || Infinity), 'of memory');
  refuseAbove(diskBytes, bavail * bsize, `of disk under ${tmpdir()}`);
}

function refuseAbove(neededBytes: number, availableBytes: number, what: string): void {
  if (neededBytes <= availableBytes) return;
  throw new CannotRunError(
    `This run needs about ${formatValue(neededBytes, 'bytes')} ${what}, and this machine has ` +
      `${formatValue(availableBytes, 'bytes')}. Lower objects.count, objects.size or replicas, or use a bigger machine.`,
  );
}
