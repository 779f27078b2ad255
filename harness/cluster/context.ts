import type { Workspace } from '../process/workspace.js';
import type { Scenario } from '../scenario/schema.js';

export interface ClusterContext {
  workspace: Workspace;
  scenario: Scenario;
  /** Tells the user of a long wait, or of a choice made for them. */
  notify: (message: string) => void;
  /** Asks the user a yes-or-no question. Undefined if there is nobody to ask. */
  ask?: (question: string, signal: AbortSignal) => Promise<boolean | undefined>;
}
