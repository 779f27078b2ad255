import { ApiError } from '../../kube/api-error.js';
import type { KubeClient } from '../../kube/client.js';
import { CannotRunError, messageOf } from '../../process/errors.js';
import type { Context } from './context.js';

/** The first call to a cluster, which turns the usual failures into plain advice. Gives the server's version. */
export async function reachCluster(
  client: KubeClient,
  { name, endpoint }: Context,
  signal: AbortSignal,
): Promise<string> {
  try {
    // /version is open to anyone, so it would not show a bad credential.
    await client.bytes({ path: '/api', signal });
    return (await client.json<{ gitVersion: string }>({ path: '/version', signal })).gitVersion;
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof CannotRunError) throw error;
    const cluster = `Context "${name}" (${endpoint.server})`;
    if (error instanceof ApiError && [401, 403].includes(error.code)) {
      throw new CannotRunError(`${cluster} refused the credentials (${error.message}). Sign in again.`);
    }
    // Node reports a name with several dead addresses as an AggregateError with no message.
    const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
    throw new CannotRunError(`${cluster} cannot be reached: ${messageOf(cause)}`);
  }
}
