#!/usr/bin/env bash
# Assembles a kind node image without a container registry. See docs/kind.md.
set -euo pipefail
umask 022

fail() {
  echo "$*" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null || fail "The node image needs $1: $2"
}

[[ ${1:--} != -* ]] || fail "Usage: $0 TAG [MMDEBSTRAP-OPTION...]"
tag=$1
shift
debian_options=("$@")
here=$(cd "$(dirname "$0")" && pwd)

[[ $(uname) == Linux ]] || fail "The node image can only be built on Linux."
need mmdebstrap "install the packages mmdebstrap and debian-archive-keyring."
need docker "install Docker."
need node "install Node.js, then run make setup."
docker info >/dev/null || fail "The node image needs a running Docker engine."
architecture=$(dpkg --print-architecture)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root

# debian VARIANT PACKAGES ARCHIVE [OPTION...]
debian() {
  mmdebstrap --variant="$1" --include="$2" "${@:4}" "${debian_options[@]}" \
    --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    bookworm "$3"
}

# pack FOLDER ARCHIVE
pack() {
  tar --create --directory="$1" --file="$2" --owner=0 --group=0 --mode=go=rX .
}

# preload NAME [ENTRYPOINT-JSON]: makes the folder $work/NAME the one layer of the image that
# kubeadm knows by that name. Going through Docker would overwrite the user's tag of the real one.
preload() {
  local archive=$work/$1.image reference digest
  reference=$(grep "/$1:" <<<"$references")
  mkdir "$archive"
  pack "$work/$1" "$archive/layer.tar"
  digest=$(sha256sum <"$archive/layer.tar")
  cat >"$archive/config.json" <<JSON
{
  "os": "linux",
  "architecture": "$architecture",
  "config": { "Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin"], "Entrypoint": ${2:-null} },
  "rootfs": { "type": "layers", "diff_ids": ["sha256:${digest%% *}"] }
}
JSON
  cat >"$archive/manifest.json" <<JSON
[{ "Config": "config.json", "RepoTags": ["$reference"], "Layers": ["layer.tar"] }]
JSON
  pack "$archive" "$root/kind/images/$1.tar"
  rm -r "$archive" "${work:?}/$1"
}

cp -R "$here/root" "$root"
mkdir "$root/kind/images"

in_pods=(etcd kube-apiserver kube-controller-manager kube-scheduler kube-proxy)
programs=$(node "$here/../bin/rig.js" setup --kubernetes-version="${KUBERNETES_VERSION:-}" \
  kubeadm kubectl kubelet "${in_pods[@]}")
while read -r path; do
  case ${path##*/} in
    kubeadm | kubectl | kubelet) install -D -t "$root/usr/bin" "$path" ;;
    *) install -D -t "$work/${path##*/}/usr/local/bin" "$path" ;;
  esac
done <<<"$programs"

version=$("$root/usr/bin/kubeadm" version --output=short)
references=$("$root/usr/bin/kubeadm" config images list --kubernetes-version="$version")
echo "$version" >"$root/kind/version"
sed -i "s|@PAUSE@|$(grep /pause: <<<"$references")|" "$root/etc/containerd/config.toml"
ln -s default-cni.yaml "$root/kind/manifests/default-storage.yaml"

# kube-proxy runs iptables. catatonit is static, and has a mode that only pauses.
debian extract iptables,catatonit "$work/tools.tar"
tar --extract --file="$work/tools.tar" --directory="$work/kube-proxy" --exclude=./dev
for command in ip{,6}tables{,-save,-restore}; do
  ln -s xtables-nft-multi "$work/kube-proxy/usr/sbin/$command"
done
install -D "$work/kube-proxy/usr/bin/catatonit" "$work/pause/pause"

preload pause '["/pause", "-P"]'
for name in "${in_pods[@]}"; do preload "$name"; done

pack "$root" "$work/root.tar"
# shellcheck disable=SC2016 # mmdebstrap gives each hook the new system's folder as $1.
debian apt \
  systemd,containerd,containernetworking-plugins,iptables,iproute2,procps,ca-certificates \
  "$work/node.tar" \
  --customize-hook="tar-in '$work/root.tar' /" \
  --customize-hook='chroot "$1" systemctl enable containerd kubelet' \
  --customize-hook='chroot "$1" systemctl set-default multi-user.target' \
  --customize-hook='chroot "$1" systemctl mask getty.target timers.target \
    systemd-sysctl.service systemd-modules-load.service modprobe@.service systemd-pstore.service \
    systemd-binfmt.service proc-sys-fs-binfmt_misc.automount proc-sys-fs-binfmt_misc.mount \
    sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount'

docker import \
  --change 'ENV container=docker PATH=/usr/local/bin:/usr/sbin:/usr/bin' \
  --change 'ENTRYPOINT ["/usr/local/bin/start-node"]' \
  "$work/node.tar" "$tag" >/dev/null
echo "Built $tag, with Kubernetes $version."
