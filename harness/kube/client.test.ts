import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSeededCluster } from '../churn/fixtures/seeded.js';
import { KubeClient } from './client.js';
import { bearer } from './endpoint.js';

let cluster;
beforeAll(async () => {
  cluster = await startSeededCluster(200);
});
afterAll(() => cluster[Symbol.asyncDispose]());

const hasSs = !(await execa('ss', ['-V'], { reject: false })).failed;

async function kernelBytes() {
  const { port } = new URL(cluster.replica.server);
  const { stdout } = await execa('ss', ['-tinpOH', 'dport', '=', `:${port}`]);
  const ours = stdout.split('\n').filter((line) => line.includes(`pid=${process.pid},`));
  return ours.reduce((total, line) => total + Number(/bytes_received:(\d+)/.exec(line)[1]), 0);
}

test.skipIf(!hasSs && !process.env.CI).each([false, true])(
  "byte counts agree with the kernel's within 0.1% (needs ss), gzip %s",
  async (gzip) => {
    const before = await kernelBytes();
    const client = new KubeClient(cluster.replica);
    const [body] = await Promise.all([1, 2, 3].map(() => client.bytes({ path: '/api/v1/pods', gzip })));
    const kernel = (await kernelBytes()) - before;
    await client[Symbol.asyncDispose]();
    expect(Math.abs(client.bytesReceived / kernel - 1)).toBeLessThan(0.001);
    expect(kernel > 3 * body.length).toBe(!gzip);
  },
);

test('refuses a server whose certificate it cannot verify', async () => {
  await using client = new KubeClient({ ...cluster.replica, ca: undefined });
  await expect(client.bytes({ path: '/version' })).rejects.toThrow(/certificate/);
});

test("gives the server's own reason for a refusal", async () => {
  await using client = new KubeClient(cluster.replica);
  await expect(client.bytes({ path: '/api/v1/secrets' })).rejects.toMatchObject({
    code: 403,
    message: expect.stringContaining('cannot list resource "secrets"'),
  });
});

test('asks for new credentials after a 401', async () => {
  const offers = [bearer('expired'), cluster.replica.credentials];
  await using client = new KubeClient({ ...cluster.replica, credentials: async () => offers.shift() });
  await expect(client.bytes({ path: '/api/v1/pods' })).rejects.toMatchObject({ code: 401 });
  expect((await client.json({ path: '/api/v1/pods', query: { limit: 1 } })).items).toHaveLength(1);
});
