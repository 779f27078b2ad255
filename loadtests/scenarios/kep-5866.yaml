# yaml-language-server: $schema=../scenario.schema.json
# KEP-5866's own objectives: sharded lists and watches, and an unsharded watcher beside them, within 5% at p99.
# A p99 varies by far more than 5% on a small machine. Expect an inconclusive run there, which says what would settle it.
objects: { count: 500 }
churn: { rate: 100 }
controller: { mode: light }
steadySeconds: 8
limits:
  list.latency.p99: { maxRatio: 1.05 }
  event.lag.p99: { maxRatio: 1.05 }
  bystander.lag.p99: { maxRatio: 1.05 }
