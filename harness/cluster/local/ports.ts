import { randomInt } from 'node:crypto';
import getPort from 'get-port';
import { LOOPBACK } from './secrets.js';

/** Below the ephemeral range, so that no outgoing connection takes it before the server binds, or while it is down. */
export function freePort(): Promise<number> {
  return getPort({ host: LOOPBACK, port: Array.from({ length: 20 }, () => randomInt(12_000, 30_000)) });
}
