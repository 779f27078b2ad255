// Pods shaped like a Deployment's. Those of one application are alike and each has a few values of its own, because
// identical Pods would compress far better than real ones.
import { UNIQUE_LENGTH, UNIQUE_MARK, type Manifest } from './manifest.js';
import { pick, randomHex, seededRandom, type Random } from './random.js';

export const UNUSED_SCHEDULER = 'shardbench-never-schedules';

const APPLICATIONS = 48;
const WORDS = (
  'account audit basket billing broker cache catalog checkout client config cursor database deadline export feature ' +
  'gateway identity index invoice ledger limit mailer metrics notify order payment pool pricing profile queue region ' +
  'replica retry review schema search session shipping storage stream tenant timeout token trace upload vendor worker'
).split(' ');

// What the server adds in defaults and managedFields, which only a test against it can tell.
const SERVER_BYTES = 1940;
const TYPICAL_ARGUMENT_BYTES = 120;
const MAX_ARGUMENTS = 24;

/** Manifests of Pods that can never be scheduled, each about `sizeBytes` as the server returns it. */
export function podManifests(sizeBytes: number): Manifest[] {
  return Array.from({ length: APPLICATIONS }, (_, seed) => podManifest(sizeBytes, seededRandom(seed)));
}

function podManifest(sizeBytes: number, random: Random): Manifest {
  const application = phrase(2, '-', random);
  const args: string[] = [];
  const container = {
    name: 'main',
    image: `registry.example/${application}@sha256:${randomHex(64, random)}`,
    args,
    env: [{ name: 'INSTANCE_KEY', value: UNIQUE_MARK }],
    ports: [{ name: 'http', containerPort: pick([3000, 8080, 8443], random) }],
    resources: {
      requests: { cpu: pick(['50m', '100m', '250m'], random), memory: pick(['128Mi', '256Mi'], random) },
      limits: { memory: pick(['512Mi', '1Gi'], random) },
    },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      labels: { 'app.kubernetes.io/name': application, 'pod-template-hash': randomHex(10, random) },
      annotations: { 'example.com/sandbox-id': UNIQUE_MARK + UNIQUE_MARK },
    },
    spec: {
      schedulerName: UNUSED_SCHEDULER,
      automountServiceAccountToken: false,
      securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [container],
    },
  };
  const sentBytes = JSON.stringify(pod).replaceAll(UNIQUE_MARK, 'x'.repeat(UNIQUE_LENGTH)).length;
  args.push(...flags(sizeBytes - sentBytes - SERVER_BYTES, random));
  return pod;
}

function flags(budgetBytes: number, random: Random): string[] {
  const count = Math.min(MAX_ARGUMENTS, Math.max(0, Math.ceil(budgetBytes / TYPICAL_ARGUMENT_BYTES)));
  return Array.from({ length: count }, () => {
    // Less its quotes and comma.
    const length = Math.max(1, Math.round(budgetBytes / count) - 3);
    let flag = `--${phrase(2, '-', random)}=`;
    while (flag.length < length) flag += `${phrase(2, '.', random)}.svc.cluster.local:8443/api/v1,`;
    return flag.slice(0, length);
  });
}

function phrase(words: number, separator: string, random: Random): string {
  return Array.from({ length: words }, () => pick(WORDS, random)).join(separator);
}
