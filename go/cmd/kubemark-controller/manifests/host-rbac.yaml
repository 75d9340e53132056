# The identity of `kubemark-controller host`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hollow-host
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hollow-host
  namespace: default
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
kind: RoleBinding
metadata:
  name: hollow-host
  namespace: default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: hollow-host
subjects:
  - kind: ServiceAccount
    name: hollow-host
    namespace: kube-system
