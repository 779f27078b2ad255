import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream';

interface Balancer extends AsyncDisposable {
  /** For example `https://127.0.0.1:40123`. */
  readonly server: string;
}

const LOOPBACK = '127.0.0.1';

/**
 * Hands each new connection to the next of `servers` (https URLs with a port) that accepts it. TLS passes through, so
 * the servers still check every credential. A connection stays with its server, and dies with it.
 */
export async function startBalancer(servers: readonly string[]): Promise<Balancer> {
  const backends = servers.map((server) => new URL(server));
  const clients = new Set<Socket>();
  let turn = 0;

  const forward = async (client: Socket): Promise<void> => {
    // A refusal uses up a turn, or a dead server's share would all fall to its neighbour.
    const refused = new Set<URL>();
    while (refused.size < backends.length && !client.destroyed) {
      const backend = backends[turn++ % backends.length] as URL;
      const upstream = await dial(backend);
      if (upstream) return void pipeline(client, upstream, client, () => upstream.destroy());
      refused.add(backend);
    }
    client.destroy();
  };

  const listener = createServer({ noDelay: true }, (client) => {
    clients.add(client);
    client.on('error', () => client.destroy()).on('close', () => clients.delete(client));
    void forward(client);
  });
  await once(listener.listen(0, LOOPBACK), 'listening');

  return {
    server: `https://${LOOPBACK}:${(listener.address() as AddressInfo).port}`,
    async [Symbol.asyncDispose]() {
      for (const client of clients) client.destroy();
      await once(listener.close(), 'close');
    },
  };
}

function dial({ hostname, port }: URL): Promise<Socket | undefined> {
  const socket = connect({ host: hostname, port: Number(port), noDelay: true });
  return once(socket, 'connect').then(
    () => socket,
    () => undefined,
  );
}
