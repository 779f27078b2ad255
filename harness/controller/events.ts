import type { RangeTable } from './protocol/table.js';
import type { Territory } from './protocol/territory.js';

export type ControllerEvent =
  /** A replica that is evicted joins again under a new identity. */
  | { type: 'joined' | 'evicted' | 'left'; identity: string }
  | { type: 'table'; table: RangeTable }
  /** The fence over new ranges is raised, and their streams are at `resourceVersion`. */
  | { type: 'adopted'; territory: Territory; generation: number; resourceVersion: string }
  /** From now on, work starts on this territory alone. */
  | { type: 'serving'; territory: Territory; generation: number }
  | { type: 'fallback'; active: boolean };
