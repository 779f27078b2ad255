// Real 429s. All of the subject's requests go to a priority level that rejects what it cannot run at once, and a
// request that never finishes sending its body keeps that level full.
import { once } from 'node:events';
import { request } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { CredentialCache } from '../../../kube/credential-cache.js';
import type { Stage } from '../stage.js';
import { InvalidDrill, type Drill } from '../subject.js';

const FLOW_CONTROL = '/apis/flowcontrol.apiserver.k8s.io/v1';
const NAME = 'shardbench-overload';
// It beats the schemas for ordinary users, and loses to one that protects Leases.
const PRECEDENCE = 950;
const RETRY_MS = 5;

export const overload: Drill = {
  async fault(stage, subject) {
    await using _jam = await jam(stage, subject.userName);
    stage.step('Began refusing requests');
    const before = subject.refusals(429);
    // An open watch needs no seat, so the replicas must be made to ask again.
    await subject.expireWatches();
    if (!(await stage.until(() => subject.refusals(429) > before))) throw new InvalidDrill('No replica got a 429.');
    await stage.outlastLease();
    await subject.recover({ overloaded: true });
    stage.step(`Stopped refusing requests, after ${subject.refusals(429) - before} lists and watches got a 429`);
  },
};

async function jam(stage: Stage, userName: string): Promise<AsyncDisposable> {
  const { admin, signal } = stage;
  const metadata = { name: NAME };
  const limited = {
    nominalConcurrencyShares: 0,
    lendablePercent: 0,
    borrowingLimitPercent: 0,
    limitResponse: { type: 'Reject' },
  };
  const subjects = [userName, NAME].map((name) => ({ kind: 'User', user: { name } }));
  const resourceRules = [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true }];
  const specs = {
    prioritylevelconfigurations: { type: 'Limited', limited },
    flowschemas: {
      matchingPrecedence: PRECEDENCE,
      priorityLevelConfiguration: metadata,
      rules: [{ subjects, resourceRules }],
    },
  };
  for (const [plural, spec] of Object.entries(specs)) {
    await admin.bytes({ method: 'POST', path: `${FLOW_CONTROL}/${plural}`, body: { metadata, spec }, signal });
  }
  const ended = new AbortController();
  const seat = { isHeld: false };
  // The server fills in a schema's conditions as it takes the schema up.
  await stage.until(async () => {
    const path = `${FLOW_CONTROL}/flowschemas/${NAME}`;
    return (
      (await admin.json<{ status?: { conditions?: unknown[] } }>({ path, signal })).status?.conditions !== undefined
    );
  });
  const holding = holdSeat(stage, () => (seat.isHeld = true), AbortSignal.any([signal, ended.signal])).catch(
    () => undefined,
  );
  await stage.until(() => seat.isHeld);
  return {
    async [Symbol.asyncDispose]() {
      ended.abort();
      await holding;
      for (const plural of Object.keys(specs).reverse()) {
        await admin.bytes({ method: 'DELETE', path: `${FLOW_CONTROL}/${plural}/${NAME}`, signal });
      }
    },
  };
}

// An answer means that another request had the seat, or that the server has given up on this one.
async function holdSeat({ front }: Stage, onHeld: () => void, signal: AbortSignal): Promise<never> {
  const { headers, cert, key } = await new CredentialCache(front).get();
  for (;;) {
    // The admin is exempt from priority and fairness. Any user may ask who they are.
    const unfinished = request(`${front.server}/apis/authentication.k8s.io/v1/selfsubjectreviews`, {
      method: 'POST',
      headers: {
        ...headers,
        'impersonate-user': NAME,
        'content-type': 'application/json',
        'content-length': 2,
        expect: '100-continue',
      },
      ca: front.ca,
      servername: front.tlsServerName,
      cert,
      key,
      signal,
    });
    // The server asks for the body only once the request has its seat.
    await once(unfinished.once('continue', onHeld), 'response');
    unfinished.on('error', () => undefined).destroy();
    await sleep(RETRY_MS, undefined, { signal });
  }
}
