import type { Section, Table } from '../document.js';

/** What one part of a capacity run adds to the report. */
export interface CapacityPart {
  section: Section;
  /** For the top of the report. */
  sentences: string[];
  caveats: string[];
  summary?: Table;
  json: Record<string, unknown>;
}
