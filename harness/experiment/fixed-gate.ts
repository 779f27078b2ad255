import { InputError } from '../process/errors.js';
import { ROLES } from '../scenario/arms.js';
import type { Scenario } from '../scenario/schema.js';

/** Where the gate is on for good, replicas that filter for themselves are the `gate-only` arm. */
export function withGateAlwaysOn(scenario: Scenario, notify: (message: string) => void): Scenario {
  const fitted = { ...scenario };
  for (const role of ROLES) {
    if (scenario[role] === 'single') {
      throw new InputError(
        `${role}: single needs the gate off, and it is on in this cluster. Use --set ${role}=gate-only.`,
      );
    }
    if (scenario[role] !== 'client-side') continue;
    fitted[role] = 'gate-only';
    notify(`The gate is on in this cluster, so the ${role} is gate-only.`);
  }
  return fitted;
}
