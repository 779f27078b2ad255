import { readFile } from 'node:fs/promises';
import { createHash } from 'node:crypto';
import { copiedSecrets } from '../../scenario/workers-schema.js';
import { foundationManifests, namespaceManifest } from './foundation.js';
import { BUNDLE_FILE } from './install.js';
import { jobManifest, type JobOrder } from './job.js';
import type { Manifest, PodPlan } from './plan.js';

/** As a run creates them, but with a note in place of the program and of each secret. */
export async function previewManifests(plan: PodPlan, orders: JobOrder[]): Promise<Manifest[]> {
  const digest = createHash('sha256')
    .update(await readFile(BUNDLE_FILE))
    .digest('hex');
  const contents = {
    namespaceUid: '(given by the cluster)',
    program: `(${BUNDLE_FILE}, SHA-256 ${digest})`,
    token: '(random, and made for each run)',
    pullSecrets: copiedSecrets(plan.settings).map(({ source }) => ({ type: `(as in ${source})`, data: {} })),
  };
  return [
    namespaceManifest(plan),
    ...foundationManifests(plan, contents),
    ...orders.map((order) => jobManifest(plan, order)),
  ];
}
