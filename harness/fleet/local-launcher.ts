import { randomBytes } from 'node:crypto';
import { Pool } from 'undici';
import { packagePath } from '../process/package.js';
import type { Workspace } from '../process/workspace.js';
import type { Launch, Supervision } from './launcher.js';
import { nodeFlags } from './node-flags.js';
import { remote } from './remote.js';

const WORKER_ENTRY = packagePath('dist', 'harness', 'worker', 'main.js');

/** Starts workers as processes on this machine. */
export function localLauncher(workspace: Workspace, supervision: Supervision): Launch {
  const token = randomBytes(32).toString('hex');
  return async (kind, name) => {
    supervision.signal.throwIfAborted();
    const args = [...nodeFlags(kind), WORKER_ENTRY, kind, workspace.directory];
    const child = workspace.spawn(name, process.execPath, args, { input: `${token}\n` });
    child.crashed.addEventListener('abort', () => supervision.onCrash(child.crashed.reason as Error));
    const dispatcher = new Pool(`http://127.0.0.1:${await child.firstLine}`, { keepAliveTimeout: 600_000 });
    return {
      api: remote({ name, dispatcher, token }, supervision.signal),
      async [Symbol.asyncDispose]() {
        await child[Symbol.asyncDispose]();
        await dispatcher.destroy();
      },
    };
  };
}
