# Keeps the controller's Leases, of which the range table is one, out of the queue that its lists fill. Without this,
# an overload would end every Lease at once. The level is its own, so it cannot crowd out the cluster's elections.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: sharded-controller-leases
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing: { queues: 16, handSize: 4, queueLengthLimit: 100 }
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: sharded-controller-leases
spec:
  # The lowest number wins. Service accounts are otherwise matched at 9000.
  matchingPrecedence: 250
  priorityLevelConfiguration: { name: sharded-controller-leases }
  distinguisherMethod: { type: ByUser }
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: { name: sharded-controller, namespace: sharded-controller }
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          namespaces: [sharded-controller]
          verbs: ['*']
