// A worker in a Pod: `node worker.mjs KIND`. The build bundles this file.
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Endpoint } from '../../kube/endpoint.js';
import { lightWatchersService } from '../light-watchers.js';
import { replicaService } from '../replica-service.js';
import { serve, type Service } from '../serve.js';
import { writerService } from '../writer-service.js';
import { IN_CLUSTER, KEEP_ALIVE_MS, LIFELINE_PATH, POD_PATHS, POD_PORT, type PodKind } from './contract.js';
import { inClusterEndpoint } from './in-cluster.js';

const SERVICES: Record<PodKind, (scratchFolder: string) => Service> = {
  writer: writerService,
  replica: replicaService,
  'light-watchers': lightWatchersService,
};

const endpoint = inClusterEndpoint();
await serve(SERVICES[process.argv[2] as PodKind](POD_PATHS.scratch), {
  token: readFileSync(`${POD_PATHS.token}/token`, 'utf8'),
  host: String(process.env.POD_IP),
  port: POD_PORT,
  intercept,
  revive: (_, value) => ((value as Partial<Endpoint> | null)?.server === IN_CLUSTER.server ? endpoint : value),
});

function intercept(request: IncomingMessage, response: ServerResponse): boolean {
  // JSON may start with any amount of white space.
  const keepAlive = setInterval(() => response.writableEnded || response.write(' '), KEEP_ALIVE_MS);
  response.once('close', () => clearInterval(keepAlive));
  if (request.url !== LIFELINE_PATH) return false;
  // It closes when the coordinator kills this worker, and when the coordinator dies, however it dies.
  response.once('close', () => process.kill(process.pid, 'SIGKILL'));
  request.resume().once('end', () => response.write(process.version));
  return true;
}
