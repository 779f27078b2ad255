# yaml-language-server: $schema=../scenario.schema.json
# Large objects that change fast. It needs more cores than a small laptop has.
objects: { count: 10000, size: 10000 }
churn: { rate: 1000 }
replicas: 10
