# kind applies a manifest for the network and one for storage, and neither may be empty.
# This stands in for both: containerd sets up the network, and there is no storage provisioner.
apiVersion: v1
kind: ConfigMap
metadata:
  name: node-image-placeholder
  namespace: kube-system
