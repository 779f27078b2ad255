# What `--cluster existing` needs beside preflight.yaml, for the group shardbench:bench.
#
# A run's namespaces do not exist when rights are granted, so RBAC has to allow these writes in all namespaces. The
# policy at the end takes them away again outside namespaces named shardbench-*. It binds every member of the group,
# whatever other rights they have, so keep the group for an identity that does nothing else.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shardbench-bench
rules:
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [create, list, delete]
  # Replace this rule to suit the scenario's kind of object.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch, create, patch, delete, deletecollection]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: shardbench-bench
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: ['*']
        apiVersions: ['*']
        resources: ['*']
        operations: [CREATE, UPDATE, DELETE]
  matchConditions:
    # Also the accounts of workers in Pods, which write on a member's behalf.
    - name: member
      expression: >-
        (has(request.userInfo.groups) && 'shardbench:bench' in request.userInfo.groups) ||
        request.userInfo.username.matches('^system:serviceaccount:shardbench-[0-9a-f]{8}-workers:')
  variables:
    - name: target
      expression: 'object != null ? object : oldObject'
  validations:
    - message: shardbench may write only in namespaces named shardbench-*
      expression: >-
        request.kind.kind in ['Namespace', 'ClusterRole', 'ClusterRoleBinding']
          ? variables.target.metadata.name.startsWith('shardbench-')
          : request.namespace.startsWith('shardbench-')
    - message: shardbench may create only Pods that no scheduler takes
      expression: >-
        request.kind.kind != 'Pod' || request.operation != 'CREATE' ||
        (!has(object.spec.nodeName) && object.spec.schedulerName == 'shardbench-never-schedules')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: shardbench-bench
spec:
  policyName: shardbench-bench
  validationActions: [Deny]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: shardbench-bench
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shardbench-bench }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'shardbench:bench' }
