// Apart from the schema, so that --help need not load it.
export const LOAD_TESTS = ['list-latency', 'throughput'] as const;
export type LoadTest = (typeof LOAD_TESTS)[number];
