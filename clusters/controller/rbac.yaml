# What a controller built on shardbench/controller needs. Change the names, and `pods` to the kind that it watches.
apiVersion: v1
kind: Namespace
metadata:
  name: sharded-controller
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sharded-controller
  namespace: sharded-controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sharded-controller
rules:
  # A shard selector is not authorisation: every replica may read every object.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sharded-controller
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sharded-controller }
subjects:
  - { kind: ServiceAccount, name: sharded-controller, namespace: sharded-controller }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sharded-controller
  namespace: sharded-controller
rules:
  # The range table, the members and the queue for lists.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch, create, patch, delete]
  # The built-in effect store.
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, create, update, patch]
  # For `probes` in this namespace, add:
  # - apiGroups: ['']
  #   resources: [pods]
  #   verbs: [create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sharded-controller
  namespace: sharded-controller
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: sharded-controller }
subjects:
  - { kind: ServiceAccount, name: sharded-controller, namespace: sharded-controller }
