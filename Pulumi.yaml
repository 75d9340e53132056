name: karpenter-capi-rig
description: A disposable Cluster API world that tests a Karpenter provider
runtime:
  name: nodejs
  options:
    typescript: false
    nodeargs: --import tsx
main: stacks/index.ts
stackConfigDir: stacks
options:
  # A refresh is how `up` notices a daemon that has died.
  refresh: always
plugins:
  providers:
    - name: rig
      path: components/plugin
config:
  # A default Kubernetes provider would use the ambient kubeconfig, which may be a real cluster's.
  pulumi:disable-default-providers:
    value: ["*"]
