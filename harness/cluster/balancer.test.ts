import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { startBalancer } from './balancer.js';

/** Says its name, and hangs up unless told to hold the connection. */
async function backend(name: string, { hold = false } = {}) {
  const listener = createServer((socket) => (hold ? socket.resume().write(name) : socket.end(name)));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close());
  return { listener, server: `https://127.0.0.1:${(listener.address() as AddressInfo).port}` };
}

const dial = (server: string) => connect(Number(new URL(server).port), '127.0.0.1');

async function answers(server: string, count: number) {
  const names = [];
  for (let i = 0; i < count; i++) names.push(await text(dial(server)));
  return names.join('');
}

test('takes the servers in turn, and shares out the turns of a dead one until it is back', async () => {
  const backends = [await backend('a'), await backend('b'), await backend('c')];
  await using balancer = await startBalancer(backends.map(({ server }) => server));
  expect(await answers(balancer.server, 6)).toBe('abcabc');

  const { listener, server } = backends[1]!;
  await once(listener.close(), 'close');
  expect(await answers(balancer.server, 4)).toBe('acac');

  await once(listener.listen(Number(new URL(server).port), '127.0.0.1'), 'listening');
  expect(await answers(balancer.server, 3)).toBe('abc');
});

test('hangs up when every server is dead', async () => {
  const { listener, server } = await backend('a');
  await using balancer = await startBalancer([server]);
  await once(listener.close(), 'close');
  expect(await answers(balancer.server, 1)).toBe('');
});

test('closes both ends of open connections when it is disposed', async () => {
  const { listener, server } = await backend('a', { hold: true });
  const balancer = await startBalancer([server]);
  const client = dial(balancer.server);
  const [[upstream]] = await Promise.all([once(listener, 'connection'), once(client, 'data')]);
  await Promise.all([once(client, 'close'), once(upstream, 'close'), balancer[Symbol.asyncDispose]()]);
  expect([client.destroyed, upstream.destroyed]).toEqual([true, true]);
});
