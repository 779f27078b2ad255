// A run long enough to span slices would take minutes on a real server, so these logs are written directly.
import { expect, test } from 'vitest';
import { Ledger } from '../../churn/ledger.js';
import { versionSlices } from '../../churn/version-log.js';
import { DeliveryLog } from '../../worker/delivery-log.js';
import { followWrites } from './follow-writes.js';

const WRITES = 45_000;

/** Every write is a version, and every tenth a delete, so that one stands at each edge of a slice. */
async function follow(timesDelivered: (version: number) => number, failures = 0) {
  using ledger = new Ledger(0);
  using log = new DeliveryLog();
  log.listed({ listVersion: 0, listedMs: 0 }, 0);
  const open = (type, uid) => ledger.open({ type, target: 0, namespace: 'ns', name: uid, uid, plannedMs: 1 });
  for (let version = 1; version <= WRITES; version += 2) {
    const isDelete = version % 10 === 9;
    // Sent first and done second, so a delete's event is later than its place in the ledger.
    const [late, early] = [open(isDelete ? 'delete' : 'update', `o${version + 1}`), open('update', `o${version}`)];
    ledger.acknowledge(early, version);
    ledger.acknowledge(late, isDelete ? undefined : version + 1);
    for (const each of [version, version + 1]) {
      const object = { uid: `o${each}`, resourceVersion: String(each) };
      for (let times = timesDelivered(each); times > 0; times--) log.delivered(object, isDelete && each > version);
    }
  }
  for (let failure = 0; failure < failures; failure++) ledger.fail(open('update', 'o1'), 'refused');

  let mostAtOnce = 0;
  const writers = {
    *ledger() {
      for (const range of versionSlices(0, ledger.lastVersion)) {
        const writes = [...ledger.read(range)];
        mostAtOnce = Math.max(mostAtOnce, writes.length);
        yield { range, writes };
      }
    },
  };
  const replica = { segments: () => log.segments, deliveries: (range) => log.deliveries(range) };
  const fleet = { each: async (action) => [await action(replica, 0)] };
  const followed = await followWrites(writers, { fleet, target: 0 }, () => 0, [{ startMs: 0, endMs: 2 }]);
  return { ...followed, findings: followed.findings.list(), mostAtOnce };
}

test('audits every write of a long run once, and holds only a slice of them at a time', async () => {
  const { audited, duplicates, findings, timings, mostAtOnce } = await follow(() => 1, 30_000);
  expect({ audited, duplicates, findings }).toEqual({ audited: WRITES, duplicates: 0, findings: [] });
  expect(timings[0]).toMatchObject({ acknowledged: WRITES, failed: 30_000 });
  expect(mostAtOnce).toBeLessThan(10_010);
});

test('finds lost and repeated events on both sides of the edge of a slice', async () => {
  const times = { 9999: 0, 10_000: 0, 10_001: 0, 19_999: 2, 20_000: 2, 20_001: 2 };
  const { duplicates, findings } = await follow((version) => times[version] ?? 1);
  expect({ duplicates, findings }).toMatchObject({ duplicates: 3, findings: [{ kind: 'lost-event', count: 3 }] });
});
