# The least that `shardbench preflight` needs, for the group shardbench:preflight. It grants no write.
# shardbench:bench gets it too, because a load test starts with the same look at the cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shardbench-preflight
rules:
  # Replace this rule to suit --resource.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch]
  # Optional: stands in for a resource that has no object to try a watch on.
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [list, watch]
  # Optional: shows each server's gate, and tells apart servers that advertise one address.
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: shardbench-preflight
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shardbench-preflight }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'shardbench:preflight' }
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'shardbench:bench' }
---
# The API servers' identity leases, which say how many there are.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shardbench-preflight
  namespace: kube-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shardbench-preflight
  namespace: kube-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: shardbench-preflight }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'shardbench:preflight' }
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'shardbench:bench' }
---
# The endpoints of the kubernetes Service, which say where the API servers are.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shardbench-preflight
  namespace: default
rules:
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shardbench-preflight
  namespace: default
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: shardbench-preflight }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'shardbench:preflight' }
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'shardbench:bench' }
