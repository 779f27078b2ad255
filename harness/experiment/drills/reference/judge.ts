import type { ConfigMapEffectStore } from '../../../controller/effects/config-map-store.js';
import type { ObjectMeta } from '../../../kube/resource.js';
import { auditStores } from '../../../measure/audit-stores.js';
import { Findings } from '../../../measure/findings.js';
import type { DrillEvidence, DrillFinding } from '../../../run/drills.js';
import type { Stage } from '../stage.js';
import type { Truth } from '../subject.js';
import { conductFindings } from './conduct.js';
import type { History } from './history.js';
import { serviceRecord } from './service-record.js';
import type { Replica } from './subject.js';

interface Remains {
  history: History;
  replicas: Replica[];
  effects: ConfigMapEffectStore;
  /** It has had its time to recover already, and did not. */
  hasFailed: boolean;
}

const GRACE_SECONDS = 1;

export async function judge(stage: Stage, truth: Truth, remains: Remains): Promise<DrillEvidence> {
  const { history, hasFailed } = remains;
  let final = { lost: 0, findings: [] as DrillFinding[] };
  // A replica that is behind looks like one that has lost objects.
  await stage.until(
    async () => (final = await auditFinalState(truth.live, remains)).findings.length === 0,
    hasFailed ? GRACE_SECONDS : undefined,
  );
  const peaks = await Promise.all(remains.replicas.map(({ worker }) => worker.api.peakBytes()));
  const outcomes = history
    .of('effect')
    .filter(({ atMs }) => atMs >= stage.faultFromMs)
    .map(({ outcome }) => outcome);
  return {
    findings: [...conductFindings(history), ...final.findings],
    lost: final.lost,
    duplicated: outcomes.filter((outcome) => outcome === 'repeat' || outcome === 'older').length,
    fenced: outcomes.filter((outcome) => outcome === 'fenced').length,
    peakBytes: peaks.length > 0 ? Math.max(...peaks) : null,
    ...serviceRecord(stage, history, truth.writes),
  };
}

async function auditFinalState(
  live: ObjectMeta[],
  { replicas, effects }: Remains,
): Promise<{ lost: number; findings: DrillFinding[] }> {
  const caches = await Promise.all(replicas.map(({ worker }) => worker.api.objects()));
  const wrong = new Set<string>();
  const audit = (where: string, stores: ObjectMeta[][]): DrillFinding[] => {
    const findings = new WrongObjects(wrong);
    auditStores(live, stores, findings);
    return findings.list().map(({ kind, count, examples }) => ({
      kind: 'lost-objects',
      detail: `In ${where}, ${count} ${kind}; for example ${examples[0] ?? ''}.`,
    }));
  };
  const foreign = caches.reduce((sum, cache) => sum + cache.foreign, 0);
  const findings = [
    ...(foreign > 0
      ? [{ kind: 'trusts-the-server', detail: `Replicas kept ${foreign} objects from outside their ranges.` }]
      : []),
    ...audit('the side effects', [await effects.effects()]),
    ...audit(
      "the replicas' caches",
      caches.map(({ objects }) => objects),
    ),
  ];
  return { lost: wrong.size, findings };
}

/** An object that is wrong in two places is one object lost. */
class WrongObjects extends Findings {
  readonly #names: Set<string>;

  constructor(names: Set<string>) {
    super();
    this.#names = names;
  }

  override add(...[kind, object, detail]: Parameters<Findings['add']>): void {
    this.#names.add(`${object.namespace ?? ''}/${object.name}`);
    super.add(kind, object, detail);
  }
}
