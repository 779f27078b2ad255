import type { ControllerApi } from './drill/service.js';
import type { LightWatchersApi } from './light-watchers.js';
import type { ProxyApi } from './proxy/service.js';
import type { ReplicaApi } from './replica-service.js';
import type { Service } from './serve.js';
import type { WriterApi } from './writer-service.js';

export interface WorkerApis {
  controller: ControllerApi;
  'light-watchers': LightWatchersApi;
  proxy: ProxyApi;
  replica: ReplicaApi;
  writer: WriterApi;
}
export type WorkerKind = keyof WorkerApis;

/** Loaded on demand, so that a worker's memory holds only its own code. */
export const SERVICES: Record<WorkerKind, (scratchFolder: string) => Promise<Service>> = {
  controller: async () => (await import('./drill/service.js')).controllerService(),
  'light-watchers': async (scratchFolder) => (await import('./light-watchers.js')).lightWatchersService(scratchFolder),
  proxy: async () => (await import('./proxy/service.js')).proxyService(),
  replica: async (scratchFolder) => (await import('./replica-service.js')).replicaService(scratchFolder),
  writer: async (scratchFolder) => (await import('./writer-service.js')).writerService(scratchFolder),
};
