# Part-way through a rollout: ShardedListAndWatch is on in the first two API servers and off in the third.
# Run kind from this folder, since it resolves hostPath against the current one.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
  - role: control-plane
    image: &image kindest/node:v1.37.0@sha256:a1ed56cfb0e7b93589bdf97c8cd566405a265939e3620fc4f5de89adff580ae5
    # A joining node ignores its own ClusterConfiguration, so the flag has to come as a patch to the manifest.
    extraMounts: &mounts
      - hostPath: gate-on-patches
        containerPath: /kind/patches
        readOnly: true
    kubeadmConfigPatches:
      - |
        kind: InitConfiguration
        patches:
          directory: /kind/patches
  - role: control-plane
    image: *image
    extraMounts: *mounts
    kubeadmConfigPatches:
      - |
        kind: JoinConfiguration
        patches:
          directory: /kind/patches
  - role: control-plane
    image: *image
