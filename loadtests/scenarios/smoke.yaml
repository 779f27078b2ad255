# yaml-language-server: $schema=../scenario.schema.json
# Shows in seconds that everything runs and nothing is lost. It is no evidence for an approval.
objects: { count: 300, namespaces: 8 }
churn: { rate: 50 }
replicas: 2
trials: 1
steadySeconds: 2
# One trial has no interval, so it cannot meet a limit on a ratio.
limits:
  apiserver.cpu.steady: null
  apiserver.cpu.storm: null
  network.bytes.steady: null
  list.latency.p50: null
