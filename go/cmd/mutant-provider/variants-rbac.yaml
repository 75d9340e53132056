# What the variants need beyond the reference provider's rules.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karpenter-variants
rules:
  # direct-machines
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [create]
  - apiGroups: [infrastructure.cluster.x-k8s.io, bootstrap.cluster.x-k8s.io]
    resources: ["*"]
    verbs: [get, create]
  # delete-by-annotation
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinesets]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karpenter-variants
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karpenter-variants
subjects:
  - kind: ServiceAccount
    name: karpenter
    namespace: kube-system
