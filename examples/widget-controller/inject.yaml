# yaml-language-server: $schema=../../loadtests/scenario.schema.json
# Without its sharding flags, the controller takes every Widget that it is sent. What would sharding gain it?
objects: { template: widget.yaml, crd: crd.yaml, count: 2000 }
churn:
  rate: 50
  patch: { spec: { revision: '{n}' } }
setup: { manifests: [rbac.yaml] }
controller:
  command: [./widget-controller, '--kubeconfig={kubeconfig}']
