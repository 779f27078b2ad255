import { CoreV1Api, makeInformer } from '@kubernetes/client-node';
import { startMeter } from './informer-meter.js';
import { kubeConfig } from './kube-config.js';

const api = kubeConfig.makeApiClient(CoreV1Api);
const meter = startMeter();
const informer = makeInformer(kubeConfig, '/api/v1/pods', () => api.listPodForAllNamespaces());
informer.on('update', () => meter.event());
await informer.start();
meter.synced();
