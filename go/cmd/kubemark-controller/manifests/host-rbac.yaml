# The identity of `kubemark-controller host`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hollow-host
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hollow-host
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hollow-host
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: hollow-host
subjects:
  - kind: ServiceAccount
    name: hollow-host
    namespace: kube-system
