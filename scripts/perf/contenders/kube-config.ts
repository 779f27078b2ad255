import { KubeConfig } from '@kubernetes/client-node';
import type { Job } from '../bed.js';
import { job } from './job.js';

const { server, caFile, token } = job as Job;
export const kubeConfig = new KubeConfig();
kubeConfig.loadFromClusterAndUser({ name: 'perf', server, caFile, skipTLSVerify: false }, { name: 'perf', token });
