# Two kind clusters, with the published releases of Cluster API and its Kubemark provider.
config:
  karpenter-capi-rig:runtime: kind
  karpenter-capi-rig:images:
    cluster-api: registry.k8s.io/cluster-api/cluster-api-controller:v1.13.6
  # The controller's image is the one that this manifest names.
  karpenter-capi-rig:kubemarkManifest: https://github.com/kubernetes-sigs/cluster-api-provider-kubemark/releases/download/v0.11.0/infrastructure-components.yaml
