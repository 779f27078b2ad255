import type { GapReadings } from './gaps/gap-finder.js';
import type { RangeTable } from './protocol/table.js';
import type { Territory } from './protocol/territory.js';
import type { Load } from './protocol/view.js';

export interface ControllerStatus extends GapReadings {
  /** The name of this replica's Lease. */
  identity: string;
  holdsLease: boolean;
  /** The last valid table that it has seen. */
  table: RangeTable | undefined;
  isTableRefused: boolean;
  /** The generation that its streams' selectors are from. */
  selectorGeneration: number;
  /** What it owns, has fenced and has listed. */
  held: Territory;
  /** Every stream has listed, and has its watch open. */
  isWatching: boolean;
  objects: number;
  /** Its load, along its ranges. */
  marks: Load['marks'];
  queued: number;
  running: number;
  inFallback: boolean;
}
