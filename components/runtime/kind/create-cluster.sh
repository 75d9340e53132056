#!/bin/sh
# Creates the kind cluster $NAME from kind.yaml in $DIR, and leaves there its CA and
# its node's address. It prints no credential, since Pulumi stores a command's output.
set -eu
umask 077
cd "$DIR"
node=$NAME-control-plane
kubectl() { docker exec "$node" kubectl --kubeconfig=/etc/kubernetes/admin.conf "$@"; }

trap '[ -s address ] || "$KIND" delete cluster --name "$NAME"' EXIT
trap 'exit 1' INT TERM
# The API server runs as root, and the tests could not read or empty a log that it had made.
: >"$AUDIT_LOG"
"$KIND" create cluster --name "$NAME" --config kind.yaml

printf '%s' "$POD_NETWORK" | docker exec -i "$node" cp /dev/stdin /etc/cni/net.d/00-rig.conflist
if [ "$ROLE" = workload ]; then
  # Karpenter must find no room here, and hollow nodes must have no pod that a test did not make.
  kubectl taint --overwrite node "$node" node-role.kubernetes.io/control-plane:NoSchedule
  kubectl --namespace kube-system patch daemonset kube-proxy --patch \
    '{"spec":{"template":{"spec":{"nodeSelector":{"node-role.kubernetes.io/control-plane":""}}}}}'
fi
kubectl wait node "$node" --for=condition=Ready --timeout=120s
kubectl --namespace kube-system rollout status daemonset kube-proxy --timeout=120s

docker exec "$node" cat /etc/kubernetes/pki/ca.crt >tls.crt
docker exec "$node" cat /etc/kubernetes/pki/ca.key >tls.key
docker inspect --format '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}' "$node" >address
