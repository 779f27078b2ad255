# yaml-language-server: $schema=../../loadtests/scenario.schema.json
# The controller shards already. What does it gain by sending the selector?
objects: { template: widget.yaml, crd: crd.yaml, count: 2000 }
churn:
  rate: 50
  patch: { spec: { revision: '{n}' } }
setup: { manifests: [rbac.yaml] }
controller:
  selector: own
  command:
    - ./widget-controller
    - --kubeconfig={kubeconfig}
    - --shard-start={start}
    - --shard-end={end}
    - --shard-selector={selector}
