name: rig-example
description: Cluster API with hollow machines, and an object of this program's own
runtime:
  name: nodejs
  options:
    typescript: false
    nodeargs: --import tsx
main: index.ts
plugins:
  providers:
    - name: rig
      path: node_modules/karpenter-capi-rig/components/plugin
