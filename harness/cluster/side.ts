import type { Identities } from './identities.js';
import type { ApiServer, Side } from './provider.js';

/** One server, as each of those who use it. */
export function sideOf(server: ApiServer, { writer, replica }: Identities): Side {
  const admin = server.endpoint;
  return {
    servers: [server],
    admin,
    writer: { ...admin, credentials: writer },
    replica: { ...admin, credentials: replica },
  };
}
