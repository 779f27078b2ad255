# yaml-language-server: $schema=../scenario.schema.json
# The most Pods that Kubernetes supports. It needs a big machine; --dry-run says how big.
objects: { count: 150000, namespaces: 500 }
churn: { rate: 500 }
replicas: 16
steadySeconds: 30
