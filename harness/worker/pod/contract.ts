// What a worker in a Pod and the coordinator must agree on.
import type { Endpoint } from '../../kube/endpoint.js';

export type PodKind = 'writer' | 'replica' | 'light-watchers';

/** The kubelet's number, which firewalls between a control plane and its nodes are likeliest to let through. */
export const POD_PORT = 10250;
export const POD_PATHS = { program: '/shardbench/program', token: '/shardbench/token', scratch: '/tmp' };
export const BUNDLE_NAME = 'worker.mjs';

/** Its answer starts with Node's version and never ends. The worker dies when it closes. */
export const LIFELINE_PATH = '/lifeline';
/** An open request gets a byte this often, or a balancer before the API server would drop it as idle. */
export const KEEP_ALIVE_MS = 20_000;

/** Sent in place of any real endpoint, so that no credential travels. The Pod puts its own account's in its place. */
export const IN_CLUSTER: Endpoint = { server: 'shardbench:in-cluster', credentials: {} };
