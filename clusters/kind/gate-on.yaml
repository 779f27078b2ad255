# One node, with ShardedListAndWatch on in the API server.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
  - role: control-plane
    image: kindest/node:v1.37.0@sha256:a1ed56cfb0e7b93589bdf97c8cd566405a265939e3620fc4f5de89adff580ae5
kubeadmConfigPatches:
  # No apiVersion: with one, kind drops these maps without a word.
  # Without leader election, the controllers outlive a restart of the API server.
  - |
    kind: ClusterConfiguration
    apiServer:
      extraArgs:
        feature-gates: ShardedListAndWatch=true
    controllerManager:
      extraArgs:
        leader-elect: "false"
    scheduler:
      extraArgs:
        leader-elect: "false"
