# Two kind clusters, with every controller built here and wrapped into an image.
config:
  karpenter-capi-rig:runtime: kind
