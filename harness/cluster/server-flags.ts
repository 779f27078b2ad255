import { InputError } from '../process/errors.js';
import { GATE } from './versions.js';

// With these a scenario could open a server to the network, or point it at storage that is not the run's.
const RESERVED = new Set([
  'advertise-address',
  'anonymous-auth',
  'authorization-mode',
  'bind-address',
  'cert-dir',
  'etcd-cafile',
  'etcd-certfile',
  'etcd-keyfile',
  'etcd-servers',
  'etcd-servers-overrides',
  'secure-port',
  'tls-cert-file',
  'tls-private-key-file',
  'token-auth-file',
]);

/** Refuses those of a scenario's `cluster.apiServerFlags` that the harness cannot hand to a server. */
export function checkServerFlags(flags: readonly string[]): void {
  for (const flag of flags) {
    const problem = problemWith(flag);
    if (problem) throw new InputError(`cluster.apiServerFlags: "${flag}" ${problem}`);
  }
}

function problemWith(flag: string): string | undefined {
  // The server reads _ in a flag's name as -.
  const name = /^--(\w[\w-]*)(=|$)/.exec(flag)?.[1]?.replaceAll('_', '-');
  if (name === undefined) return 'is not a flag. Write each one as --name=value.';
  if (RESERVED.has(name)) return 'is set by shardbench, to keep the server private to the run. Remove it.';
  if (name === 'feature-gates' && flag.includes(GATE)) return `sets ${GATE}, which the arms decide. Remove it.`;
  return undefined;
}
