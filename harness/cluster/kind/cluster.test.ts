// Real kind, kubeadm and servers, over a stand-in for the container engine.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import type { Endpoint } from '../../kube/endpoint.js';
import { PODS } from '../../kube/resource.js';
import { cleanStrays } from '../../process/clean.js';
import { InputError } from '../../process/errors.js';
import { Workspace } from '../../process/workspace.js';
import { scenarioSchema } from '../../scenario/schema.js';
import { acknowledgesShards } from '../fixtures/gate.js';
import { canStandIn } from '../fixtures/kind-programs.js';
import { startStandInEngine, type StandInEngine } from '../fixtures/stand-in-engine.js';
import { KindCluster, type KindOptions } from './cluster.js';

describe.runIf(canStandIn)('kind', () => {
  const { signal } = new AbortController();
  let engine: StandInEngine;
  let workspace: Workspace;
  let notices: string[];

  beforeEach(async () => {
    engine = await startStandInEngine();
    for (const [name, value] of Object.entries(engine.env)) vi.stubEnv(name, value);
    workspace = await Workspace.create();
    notices = [];
  });

  afterEach(async () => {
    vi.unstubAllEnvs();
    await workspace[Symbol.asyncDispose]();
    await engine[Symbol.asyncDispose]();
  });

  function open(options: KindOptions = {}, apiServerFlags: string[] = []) {
    const scenario = scenarioSchema.parse({ cluster: { apiServerFlags } });
    return KindCluster.open(options, { workspace, scenario, notify: (notice) => notices.push(notice) }, signal);
  }

  const preparation = (gates: boolean[], seed: (admin: Endpoint) => Promise<void> = async () => {}) => ({
    gates,
    resource: PODS,
    seed,
  });

  test('three nodes have mixed gates, each behind its own port, and one can be switched', async () => {
    {
      await using cluster = await open();
      const seed = vi.fn(acknowledgesShards);
      await cluster.prepare(
        preparation([], async (first) => void (await seed(first))),
        signal,
      );
      expect(seed).toHaveResolvedWith(true);
      const containers = await engine.containers();
      expect(containers.filter(({ image }) => /^kindest\/node:v1\.37.*@sha256:/.test(image))).toHaveLength(3);

      // The first is switched; the others are as the config made them.
      await using plane = await cluster.start([false, true, false], signal);
      const gates = await Promise.all(plane.sides.map(({ replica }) => acknowledgesShards(replica)));
      expect(gates).toEqual([false, true, false]);
    }
    expect(await engine.containers()).toEqual([]);
    expect(existsSync(engine.env.KUBECONFIG)).toBe(false);
  });

  test('a flag that the server refuses is named before any seeding, and --keep keeps the cluster', async () => {
    const seed = vi.fn();
    {
      await using cluster = await open({ keep: true, kindImage: 'example.com/mine:1' }, ['--no-such-flag=1']);
      await expect(cluster.prepare(preparation([true], seed), signal)).rejects.toThrow(
        /refused to start: unknown flag: --no-such-flag\n\(Check cluster.apiServerFlags/,
      );
    }
    await workspace[Symbol.asyncDispose]();
    expect(seed).not.toHaveBeenCalled();
    expect(await cleanStrays()).toEqual([]);
    const containers = await engine.containers();
    expect(containers).toMatchObject([{ image: 'example.com/mine:1' }]);
    expect(notices.at(-1)).toContain(`kind delete cluster --name ${containers[0]!.cluster}`);
  });

  test('a cluster whose creation is interrupted is deleted', async () => {
    {
      await using cluster = await open({ kubernetes: '1.36' });
      const interrupt = new AbortController();
      const preparing = cluster.prepare(preparation([false]), interrupt.signal);
      const [node] = await engine.waitForContainers();
      expect(node!.image).toMatch(/^kindest\/node:v1\.36.*@sha256:/);
      interrupt.abort(new Error('interrupted'));
      await expect(preparing).rejects.toThrow('interrupted');
    }
    expect(await engine.containers()).toEqual([]);
  });

  test('no kind, an old kind and no engine each get one line with the remedy', async () => {
    const bin = await workspace.folder('bin');
    const script = (name: string, body: string) => writeFile(join(bin, name), `#!/bin/sh\n${body}`, { mode: 0o700 });
    vi.stubEnv('PATH', bin);
    await expect(open()).rejects.toThrow(/^kind is not on PATH\. Install kind 0\.32\.0 or later.*$/);
    await script('kind', 'echo kind v0.31.0 go1.99.0 linux/amd64');
    await expect(open()).rejects.toThrow(/^kind 0\.31\.0 is too old\. Install kind 0\.32\.0 or later.*$/);
    await script('kind', 'echo kind v0.32.0 go1.25.0 linux/amd64');
    await script('docker', 'echo Cannot connect to the Docker daemon >&2; exit 1');
    await expect(open()).rejects.toThrow(/^kind needs a container engine, and none answers.* Start one.*$/);
  });

  test('an image from before the gate is bad input', async () => {
    await expect(open({ kindImage: 'kindest/node:v1.34.0' })).rejects.toThrow(InputError);
  });
});
