import { Writer } from '../../../harness/churn/writer.js';
import { KubeClient } from '../../../harness/kube/client.js';
import type { WriterJob } from '../writers.js';
import { job } from './job.js';

// Far more than is measured, and a bound if nobody stops it.
const MAX_WRITES = 100_000;

const { endpoint, type, ratePerSecond, ...options } = job as WriterJob;
const writer = new Writer([new KubeClient(endpoint)], options);
if (ratePerSecond) await writer.churn({ ratePerSecond, seconds: 60 }, new AbortController().signal);
else await writer.burst(type, MAX_WRITES);
