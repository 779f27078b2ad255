# yaml-language-server: $schema=../scenario.schema.json
# What `shardbench capacity` runs by default, sized for two cores. On a bigger machine, raise the rates and counts.
objects: { count: 2000 }
churn: { rate: 120 }
replicas: 16
controller: { mode: light }
trials: 5
steadySeconds: 3
capacity:
  # 256 unsharded replicas take 256 copies of everything.
  sweep: { objects: 300, rate: 40 }
