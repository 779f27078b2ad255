import { createInformer, PODS } from '../../../harness/controller/index.js';
import { startMeter } from './informer-meter.js';
import { kubeConfig } from './kube-config.js';

const meter = startMeter();
const informer = await createInformer({
  kubeConfig,
  resource: PODS,
  onListed: () => meter.synced(),
  onChange: ({ source }) => {
    if (source === 'watch') meter.event();
  },
});
await informer.run();
