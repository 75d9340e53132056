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
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [kubemarkmachinepools]
    verbs: [list, watch, patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [kubemarkmachinetemplates]
    verbs: [list, watch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources:
      [kubemarkmachines/status, kubemarkmachinetemplates/status, kubemarkmachinepools/status]
    verbs: [patch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinepools]
    verbs: [list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [list, watch, delete]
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
