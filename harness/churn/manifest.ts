export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { labels?: Record<string, string>; annotations?: Record<string, string> };
  [field: string]: unknown;
}

/** In a manifest's strings, stands for random hex that is new for each object. */
export const UNIQUE_MARK = '<shardbench-unique>';
export const UNIQUE_LENGTH = 32;
