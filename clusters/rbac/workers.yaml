# What `--workers kubernetes` needs beside preflight.yaml and bench.yaml. Put the user in shardbench:workers as well as
# in shardbench:bench, whose policy keeps these writes to namespaces named shardbench-*.
#
# The policy below closes what these rights would otherwise open: the pod proxy of other Pods, Pods that are not
# restricted, and roles or accounts with which the user could leave the run's namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: shardbench-workers
rules:
  - { apiGroups: [''], resources: [configmaps, secrets, serviceaccounts, pods/proxy], verbs: [create] }
  - { apiGroups: [''], resources: [pods], verbs: [get, list, delete] }
  - { apiGroups: [''], resources: [events], verbs: [list] }
  - { apiGroups: [batch], resources: [jobs], verbs: [create, delete] }
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings, rolebindings]
    verbs: [create]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: shardbench-workers
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: ['', batch, rbac.authorization.k8s.io]
        apiVersions: ['*']
        resources: [pods/proxy, jobs, clusterroles, clusterrolebindings, rolebindings]
        operations: [CREATE, CONNECT]
  matchConditions:
    # Also the workers' accounts, since a member can put any of these rights in the writers' role.
    - name: member
      expression: >-
        (has(request.userInfo.groups) && 'shardbench:workers' in request.userInfo.groups) ||
        request.userInfo.username.matches('^system:serviceaccount:shardbench-[0-9a-f]{8}-workers:')
  variables:
    - name: home
      expression: "'^shardbench-[0-9a-f]{8}-workers$'"
    - name: kind
      expression: request.kind.kind
  validations:
    - message: shardbench may run and reach Pods only in a workers' namespace that enforces the restricted level
      expression: >-
        !(variables.kind in ['Job', 'PodProxyOptions']) || (request.namespace.matches(variables.home) &&
        namespaceObject.metadata.labels['pod-security.kubernetes.io/enforce'] == 'restricted')
    - message: shardbench may create only a run's two roles, unlabelled, and the replicas' may only list and watch
      expression: >-
        variables.kind != 'ClusterRole' || (!has(object.metadata.labels) &&
        (object.metadata.name.matches('^shardbench-[0-9a-f]{8}-writer$') ||
        (object.metadata.name.matches('^shardbench-[0-9a-f]{8}-replica$') &&
        object.rules.all(rule, rule.verbs == ['list', 'watch']))))
    - message: shardbench may bind only a run's roles to its workers, and the writers' only within a namespace
      expression: >-
        !variables.kind.endsWith('Binding') || (
        object.roleRef.name.matches('^shardbench-[0-9a-f]{8}-' + (variables.kind == 'RoleBinding' ? 'writer$' : 'replica$')) &&
        object.subjects.all(each, each.kind == 'ServiceAccount' && each.namespace.matches(variables.home)))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: shardbench-workers
spec:
  policyName: shardbench-workers
  validationActions: [Deny]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: shardbench-workers
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shardbench-workers }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'shardbench:workers' }
