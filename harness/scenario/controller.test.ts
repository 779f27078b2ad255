import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadScenario, resumeScenario } from './load.js';
import { argumentWithoutSecrets, withoutSecrets } from './secrets.js';

const folder = mkdtempSync(join(tmpdir(), 'controller-'));
afterAll(() => rmSync(folder, { recursive: true }));

function load(controller, ...overrides: string[]) {
  writeFileSync(join(folder, 'load.json'), JSON.stringify({ controller: { command: ['./run'], ...controller } }));
  return loadScenario(join(folder, 'load.json'), overrides);
}

test.each([
  [{}, 'single'],
  [{ selector: 'own' }, 'client-side'],
  [{ baselineCommand: ['./run', '--shard={index}'] }, 'client-side'],
])('with %j the baseline is %s', async (controller, baseline) => {
  expect(await load(controller)).toMatchObject({ baseline, controller: { directory: folder } });
});

test.each([
  [{ command: ['/usr/bin/podman', 'run', 'image'] }, 'runs podman, a container launcher'],
  [{ baselineCommand: ['sh', '-c', 'exec sudo -E docker run image'] }, 'runs docker, a container launcher'],
  [{ command: ['./run', '{kubeconfg}'] }, 'Did you mean {kubeconfig}?'],
  [{ env: { KUBECONFIG: 'mine' } }, 'is set by shardbench'],
  [{ alsoShard: ['secrets'] }, 'needs key: namespace'],
  [{ command: undefined, selector: 'own' }, 'controller.selector needs controller.command'],
])('%j is refused', async (controller, message) => {
  await expect(load(controller)).rejects.toThrow(message);
});

test('a saved scenario gets its environment back from its file, or asks for what came from --set', async () => {
  const saved = withoutSecrets(await load({ env: { TOKEN: 'from-file' } }));
  expect(JSON.stringify(saved)).not.toContain('from-file');
  expect((await resumeScenario(saved, [])).controller.env).toEqual({ TOKEN: 'from-file' });

  const typed = withoutSecrets(await load({ env: { TOKEN: 'from-file' } }, 'controller.env.TOKEN=typed'));
  await expect(resumeScenario(typed, [])).rejects.toThrow('--set controller.env.TOKEN=VALUE');
  expect((await resumeScenario(typed, ['controller.env.TOKEN=again'])).controller.env).toEqual({ TOKEN: 'again' });
});

test.each(['controller.env.A=hush', '--set=controller.env={A: hush}', 'controller={command: [a], env: {A: hush}}'])(
  'the saved command line hides %s',
  (argument) => expect(argumentWithoutSecrets(argument)).not.toContain('hush'),
);
