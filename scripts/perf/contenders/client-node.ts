import { CoreV1Api, KubeConfig, makeInformer } from '@kubernetes/client-node';
import type { Job } from '../bed.js';
import { startMeter } from './informer-meter.js';
import { job } from './job.js';

const { server, caFile, token } = job as Job;
const config = new KubeConfig();
config.loadFromClusterAndUser({ name: 'perf', server, caFile, skipTLSVerify: false }, { name: 'perf', token });
const api = config.makeApiClient(CoreV1Api);

const meter = startMeter();
const informer = makeInformer(config, '/api/v1/pods', () => api.listPodForAllNamespaces());
informer.on('update', () => meter.event());
await informer.start();
meter.synced();
