import { Client, request } from 'undici';
import { expect, test } from 'vitest';
import { never, startSeededCluster } from '../churn/fixtures/seeded.js';
import { remote } from '../fleet/remote.js';
import { PODS } from '../kube/resource.js';
import { sumOf } from '../measure/prometheus.js';
import { packagePath } from '../process/package.js';
import { TOKEN_HEADER } from './protocol.js';

test("a replica serves its informer's metrics, and answers nobody without the token", async () => {
  await using cluster = await startSeededCluster(30, { gates: [false] });
  const args = [packagePath('dist/harness/worker/main.js'), 'replica', cluster.workspace.directory];
  const origin = `http://127.0.0.1:${await cluster.workspace.spawn('replica', process.execPath, args, { input: 'secret\n' }).firstLine}`;
  const api = remote({ name: 'replica', dispatcher: new Client(origin), token: 'secret' }, never);
  const wire = { list: 'paged', pageSize: 500, gzip: false };
  await api.sync({
    endpoint: cluster.replica,
    resource: PODS,
    wire,
    filtering: 'server',
    key: 'uid',
    index: 0,
    count: 2,
  });

  const metrics = await (await request(`${origin}/metrics`, { headers: { [TOKEN_HEADER]: 'secret' } })).body.text();
  const [held, dropped] = ['objects', 'foreign_objects_total'].map((name) =>
    sumOf(metrics, `shardbench_informer_${name}`),
  );
  expect([held > 0, dropped > 0, held + dropped]).toEqual([true, true, 30]);

  for (const headers of [{}, { [TOKEN_HEADER]: 'secreT' }]) {
    expect((await request(`${origin}/metrics`, { headers })).statusCode).toBe(401);
    expect((await request(`${origin}/call/objects`, { method: 'POST', body: '[]', headers })).statusCode).toBe(401);
  }
  await expect(api.constructor()).rejects.toThrow('No such call');
});
