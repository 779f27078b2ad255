# yaml-language-server: $schema=../scenario.schema.json
# An operator on a mid-sized cluster.
objects: { count: 9000 }
churn: { rate: 160 }
replicas: 3
