export const ARM_NAMES = ['single', 'client-side', 'gate-only', 'server-side'] as const;
export type ArmName = (typeof ARM_NAMES)[number];

export const ROLES = ['baseline', 'candidate'] as const;
export type Role = (typeof ROLES)[number];

interface Arm {
  gate: boolean;
  /** Whether the scenario's replicas split the objects, or one replica holds them all. */
  replicated: boolean;
  /** Who drops the objects outside a replica's range. */
  filtering: 'server' | 'client';
}

export const ARMS: Record<ArmName, Arm> = {
  single: { gate: false, replicated: false, filtering: 'client' },
  'client-side': { gate: false, replicated: true, filtering: 'client' },
  'gate-only': { gate: true, replicated: true, filtering: 'client' },
  'server-side': { gate: true, replicated: true, filtering: 'server' },
};

export function replicaCount(arm: ArmName, replicas: number): number {
  return ARMS[arm].replicated ? replicas : 1;
}

/** How many times the server sends each object and event. */
export function copiesSent(arm: ArmName, replicas: number): number {
  return ARMS[arm].filtering === 'server' ? 1 : replicaCount(arm, replicas);
}
