import { cleanStrays } from '../../process/clean.js';
import type { Outcome } from '../exit-codes.js';

export async function cleanCommand(): Promise<Outcome> {
  const removed = await cleanStrays();
  console.log(removed.length > 0 ? removed.map((thing) => `Removed ${thing}`).join('\n') : 'Nothing was left behind.');
  return 'pass';
}
