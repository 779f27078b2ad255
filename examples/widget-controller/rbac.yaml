apiVersion: v1
kind: ServiceAccount
metadata: { name: widget-controller, namespace: widget-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: widget-controller }
rules:
  - { apiGroups: [example.com], resources: [widgets], verbs: [list, watch] }
  - { apiGroups: [example.com], resources: [widgets/status], verbs: [update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: widget-controller }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widget-controller }
subjects:
  - { kind: ServiceAccount, name: widget-controller, namespace: widget-system }
