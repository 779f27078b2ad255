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
const SERVER_BYTES = { plain: 1630, trimmings: 830, variable: 27 };
const MIN_BYTES_FOR_TRIMMINGS = 5000;
const TYPICAL_VARIABLE_BYTES = 140;
const MAX_VARIABLES = 6;

/** Manifests of Pods that can never be scheduled, each about `sizeBytes` as the server returns it. */
export function podManifests(sizeBytes: number): Manifest[] {
  return Array.from({ length: APPLICATIONS }, (_, seed) => podManifest(sizeBytes, seededRandom(seed)));
}

function podManifest(sizeBytes: number, random: Random): Manifest {
  const application = phrase(2, '-', random);
  const trimmed = sizeBytes >= MIN_BYTES_FOR_TRIMMINGS;
  const env: Variable[] = [];
  const container = {
    name: 'main',
    image: `registry.example/${application}@sha256:${randomHex(64, random)}`,
    env,
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    ...(trimmed && containerTrimmings(random)),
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
      ...(trimmed && { volumes: [{ name: 'config', configMap: { name: `${application}-${UNIQUE_MARK}` } }] }),
    },
  };
  const sentBytes = JSON.stringify(pod).replaceAll(UNIQUE_MARK, 'x'.repeat(UNIQUE_LENGTH)).length;
  env.push(...variables(sizeBytes - sentBytes - SERVER_BYTES.plain - (trimmed ? SERVER_BYTES.trimmings : 0), random));
  return pod;
}

function containerTrimmings(random: Random): object {
  const probe = (path: string): object => ({ httpGet: { path, port: 'http' }, periodSeconds: pick([5, 10], random) });
  return {
    ports: [{ name: 'http', containerPort: pick([3000, 8080, 8443], random) }],
    resources: {
      requests: { cpu: pick(['50m', '100m', '250m'], random), memory: pick(['128Mi', '256Mi'], random) },
      limits: { memory: pick(['512Mi', '1Gi'], random) },
    },
    livenessProbe: probe('/healthz'),
    readinessProbe: probe('/ready'),
    volumeMounts: [{ name: 'config', mountPath: '/etc/config', readOnly: true }],
  };
}

interface Variable {
  name: string;
  value: string;
}

function variables(budgetBytes: number, random: Random): Variable[] {
  const count = Math.min(MAX_VARIABLES, Math.max(0, Math.round(budgetBytes / TYPICAL_VARIABLE_BYTES)));
  return Array.from({ length: count }, (_, index) => {
    const name = `${phrase(2, '_', random).toUpperCase()}_${index}`;
    // managedFields repeats the name.
    const fixedBytes = JSON.stringify({ name, value: '' }).length + name.length + 2 * SERVER_BYTES.variable;
    const length = Math.max(1, Math.round(budgetBytes / count) - fixedBytes);
    let value = '';
    while (value.length < length) value += `${phrase(3, '.', random)}/${phrase(1, '', random)},`;
    return { name, value: value.slice(0, length) };
  });
}

function phrase(words: number, separator: string, random: Random): string {
  return Array.from({ length: words }, () => pick(WORDS, random)).join(separator);
}
