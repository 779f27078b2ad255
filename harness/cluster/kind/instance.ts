import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { messageOf } from '../../process/errors.js';
import { packagePath } from '../../process/package.js';
import type { ClusterContext } from '../context.js';
import { KindNode, type Access } from './node.js';
import type { Tools } from './tools.js';

/** The configs under clusters/kind, with the gate that each gives its nodes. */
const LAYOUTS = { 'gate-off': [false], 'gate-on': [true], mixed: [true, true, false] };
export type Layout = keyof typeof LAYOUTS;

export interface InstanceSettings {
  tools: Tools;
  image: string | undefined;
  keep: boolean;
  apiServerFlags: readonly string[];
  notify: ClusterContext['notify'];
}

const DELETION_DEADLINE_MS = 120_000;

const base64 = z.string().transform((text) => Buffer.from(text, 'base64').toString());
const kubeconfigSchema = z.object({
  clusters: z.tuple([z.object({ cluster: z.object({ 'certificate-authority-data': base64 }) })]),
  users: z.tuple([z.object({ user: z.object({ 'client-certificate-data': base64, 'client-key-data': base64 }) })]),
});

/** One kind cluster. Disposing it deletes the cluster, however far its creation got. */
export class KindInstance implements AsyncDisposable {
  readonly #name: string;
  readonly #layout: Layout;
  readonly #settings: InstanceSettings;
  readonly #kubeconfig: string;
  readonly #untrack: (() => void) | undefined;

  constructor(layout: Layout, settings: InstanceSettings) {
    const { workspace, env } = settings.tools;
    this.#name = `shardbench-${layout}-${randomBytes(4).toString('hex')}`;
    this.#layout = layout;
    this.#settings = settings;
    this.#kubeconfig = join(workspace.directory, `${this.#name}.kubeconfig`);
    if (settings.keep) return;
    const description = `kind cluster ${this.#name}`;
    this.#untrack = workspace.track({ description, command: 'kind', args: this.#command('delete'), env });
  }

  async create(signal: AbortSignal): Promise<KindNode[]> {
    const { tools, image, keep, apiServerFlags, notify } = this.#settings;
    notify(`Creating kind cluster ${this.#name}.`);
    const args = [
      ...this.#command('create'),
      `--config=${this.#layout}.yaml`,
      '--wait=3m',
      ...(image ? [`--image=${image}`] : []),
      ...(keep ? ['--retain'] : []),
    ];
    await tools.workspace.run('kind create cluster', 'kind', args, {
      cwd: packagePath('clusters', 'kind'),
      env: tools.env,
      signal,
    });
    const access = await readAccess(this.#kubeconfig);
    return Promise.all(
      LAYOUTS[this.#layout].map((configuredGate, index) => {
        const name = `${this.#name}-control-plane${index > 0 ? index + 1 : ''}`;
        return KindNode.attach({ tools, name, configuredGate, apiServerFlags }, access, signal);
      }),
    );
  }

  /** Never throws: the run's result matters more than a cluster that `clean` can still delete. */
  async [Symbol.asyncDispose](): Promise<void> {
    const { tools, notify } = this.#settings;
    const name = this.#name;
    if (!this.#untrack) {
      notify(
        `Kept ${name}. Use it: kind export kubeconfig --name ${name}. Delete it: kind delete cluster --name ${name}`,
      );
      return;
    }
    try {
      const options = { env: tools.env, deadlineMs: DELETION_DEADLINE_MS };
      await tools.workspace.run('kind delete cluster', 'kind', this.#command('delete'), options);
      this.#untrack();
    } catch (error) {
      notify(`${name} is still there; "shardbench clean" tries again. ${messageOf(error)}`);
    }
  }

  // Without --kubeconfig, kind edits the user's own.
  #command(verb: 'create' | 'delete'): string[] {
    return [verb, 'cluster', `--name=${this.#name}`, `--kubeconfig=${this.#kubeconfig}`];
  }
}

async function readAccess(kubeconfig: string): Promise<Access> {
  const { clusters, users } = kubeconfigSchema.parse(parse(await readFile(kubeconfig, 'utf8')));
  const [{ user }] = users;
  return {
    ca: clusters[0].cluster['certificate-authority-data'],
    credentials: { cert: user['client-certificate-data'], key: user['client-key-data'] },
  };
}
