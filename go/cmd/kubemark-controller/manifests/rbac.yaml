# The identity of `kubemark-controller machines`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubemark-controller
  namespace: capk-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubemark-controller
rules:
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [kubemarkmachines]
    verbs: [get, list, watch, patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [kubemarkmachinetemplates]
    verbs: [list, watch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [kubemarkmachines/status, kubemarkmachinetemplates/status]
    verbs: [patch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machines]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubemark-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubemark-controller
subjects:
  - kind: ServiceAccount
    name: kubemark-controller
    namespace: capk-system
