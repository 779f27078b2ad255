import { stringify } from 'yaml';
import type { Estimate } from '../experiment/estimate.js';
import { formatDuration, formatValue } from '../report/format.js';
import { effectiveLimits } from '../scenario/limits.js';
import type { Scenario } from '../scenario/schema.js';
import { withoutSecrets } from '../scenario/secrets.js';
import type { Outcome } from './exit-codes.js';
import type { OutputFlags } from './flags.js';

/** The text is itself a scenario file, but for the values of `controller.env`. Any `manifests` follow as documents. */
export function printDryRun(
  resolved: Scenario,
  expected: Estimate,
  { json }: OutputFlags,
  manifests?: object[],
): Outcome {
  const scenario = withoutSecrets(resolved);
  const { totalSeconds: seconds, memoryBytes, diskBytes } = expected;
  const limits = effectiveLimits(scenario);
  const notes = [
    `Limits in force: ${JSON.stringify(limits)}`,
    `Expected time: about ${formatDuration(seconds)} on two cores, once the binaries are there`,
    `Expected memory: about ${formatValue(memoryBytes, 'bytes')}`,
    `Expected temporary disk: ${diskBytes > 0 ? `about ${formatValue(diskBytes, 'bytes')}` : 'none'}`,
  ];
  const documents = (manifests ?? []).map(
    (each) => `\n---\n${stringify(each, { aliasDuplicateObjects: false }).trimEnd()}`,
  );
  console.log(
    json
      ? JSON.stringify({ scenario, limits, expected: { seconds, memoryBytes, diskBytes }, manifests }, null, 2)
      : stringify(scenario) + notes.map((note) => `# ${note}`).join('\n') + documents.join(''),
  );
  return 'pass';
}
