import * as pulumi from "@pulumi/pulumi";
import { etcdSocket } from "../../../lib/host/etcd.ts";
import { auditSettings } from "../../../lib/kubernetes/audit.ts";
import { type Certificate, loopback } from "../host.ts";
import type { ClusterRole } from "../runtime.ts";

type Flags = pulumi.Input<string>[];

export const etcdFlags: Flags = [
  "--data-dir=data",
  `--listen-client-urls=unix://${etcdSocket}`,
  `--advertise-client-urls=unix://${etcdSocket}`,
  "--listen-peer-urls=unix://peer.sock:0",
  "--initial-advertise-peer-urls=unix://peer.sock:0",
  "--initial-cluster=default=unix://peer.sock:0",
  "--unsafe-no-fsync",
  // A single member waits for one election timeout before it serves.
  "--heartbeat-interval=50",
  "--election-timeout=250",
];

export function servingFlags(port: pulumi.Input<number>, serving: Certificate): Flags {
  return [
    `--bind-address=${loopback}`,
    pulumi.interpolate`--secure-port=${port}`,
    pulumi.interpolate`--tls-cert-file=${serving.path}/tls.crt`,
    pulumi.interpolate`--tls-private-key-file=${serving.path}/tls.key`,
    "--profiling=false",
  ];
}

/** Trades memory for CPU. At Go's default, garbage collection is a fifth of an API server's work. */
export const lazyCollector = { GOGC: "250" };

// No pod runs in the management cluster, and each group that it serves is rebuilt into its OpenAPI
// document whenever a CRD arrives.
const groupsForRunningPods = [
  "apps/v1",
  "autoscaling/v1",
  "autoscaling/v2",
  "batch/v1",
  "certificates.k8s.io/v1",
  "flowcontrol.apiserver.k8s.io/v1",
  "node.k8s.io/v1",
  "policy/v1",
  "resource.k8s.io/v1",
  "scheduling.k8s.io/v1",
  "storage.k8s.io/v1",
];
const pluginsForRunningPods = [
  "DefaultStorageClass",
  "PersistentVolumeClaimResize",
  "Priority",
  "RuntimeClass",
];

const flagsByRole: Record<ClusterRole, Flags> = {
  workload: ["--authorization-mode=Node,RBAC", "--enable-admission-plugins=NodeRestriction"],
  management: [
    "--authorization-mode=RBAC",
    `--runtime-config=${groupsForRunningPods.map((group) => `${group}=false`).join(",")}`,
    `--disable-admission-plugins=${pluginsForRunningPods.join(",")}`,
  ],
};

export function apiServerFlags(
  role: ClusterRole,
  authority: Certificate,
  signer: Certificate,
): Flags {
  return [
    ...flagsByRole[role],
    `--etcd-servers=unix:../${role}-etcd/${etcdSocket}`,
    `--advertise-address=${loopback}`,
    // Endpoints cannot hold a loopback address, and no pod here would dial one.
    "--endpoint-reconciler-type=none",
    "--service-cluster-ip-range=10.96.0.0/16",
    "--enable-priority-and-fairness=false",
    "--max-requests-inflight=2000",
    "--max-mutating-requests-inflight=2000",
    // With serial decoding, watches fall behind under heavy writes and every cache goes stale.
    "--feature-gates=ConcurrentWatchObjectDecode=true",
    "--allow-privileged",
    "--shutdown-watch-termination-grace-period=1s",
    pulumi.interpolate`--client-ca-file=${authority.path}/tls.crt`,
    "--service-account-issuer=https://kubernetes.default.svc",
    pulumi.interpolate`--service-account-key-file=${signer.path}/tls.crt`,
    pulumi.interpolate`--service-account-signing-key-file=${signer.path}/tls.key`,
  ];
}

export function auditFlags(policy: pulumi.Input<string>, log: string): Flags {
  return Object.entries(auditSettings(policy, log)).map(
    ([flag, value]) => pulumi.interpolate`--${flag}=${value}`,
  );
}

export function clientFlags(kubeconfig: pulumi.Input<string>): Flags {
  return [
    pulumi.interpolate`--kubeconfig=${kubeconfig}`,
    "--leader-elect=false",
    "--kube-api-qps=200",
    "--kube-api-burst=400",
  ];
}

export function controllerManagerFlags(
  role: ClusterRole,
  authority: Certificate,
  signer: Certificate,
): Flags {
  // No pod runs in the management cluster.
  const controllers =
    role === "workload"
      ? "*"
      : "garbagecollector,namespace,serviceaccount,serviceaccount-token,clusterrole-aggregation";
  return [
    `--controllers=${controllers}`,
    "--use-service-account-credentials",
    // When run as root, it would otherwise create the default folder on the host.
    "--flex-volume-plugin-dir=volume-plugins",
    pulumi.interpolate`--service-account-private-key-file=${signer.path}/tls.key`,
    pulumi.interpolate`--root-ca-file=${authority.path}/tls.crt`,
  ];
}
