export const GATE = 'ShardedListAndWatch';

/** Those that have pins under clusters/. */
export const KUBERNETES_VERSIONS = ['1.37', '1.36'] as const;
export type KubernetesVersion = (typeof KUBERNETES_VERSIONS)[number];

export const DEFAULT_VERSION: KubernetesVersion = '1.37';
export const FIRST_VERSION_WITH_GATE: KubernetesVersion = '1.36';

/** As a semver range. */
export const WITH_GATE = `>=${FIRST_VERSION_WITH_GATE}`;

export function gateFlag(enabled: boolean): string {
  return `--feature-gates=${GATE}=${String(enabled)}`;
}
