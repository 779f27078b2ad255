import type { Workspace } from '../../process/workspace.js';
import type { Binaries } from '../binaries/inspect.js';
import type { Secrets } from './secrets.js';

/** What every control plane of one run has in common. */
export interface Setup {
  workspace: Workspace;
  binaries: Binaries;
  secrets: Secrets;
  apiServerFlags: readonly string[];
}
