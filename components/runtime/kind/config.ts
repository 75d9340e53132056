import { basename, dirname } from "node:path";
import { stringify } from "yaml";
import { auditSettings } from "../../../lib/kubernetes/audit.ts";
import type { Manifest } from "../../../lib/kubernetes/manifests.ts";
import type { ClusterRole } from "../runtime.ts";

const podSubnet = "10.244.0.0/16";

/**
 * A CNI configuration for one node. It replaces kindnet, which tries to add a route for each hollow
 * node and crashes when that fails.
 */
export const podNetwork = JSON.stringify({
  cniVersion: "0.3.1",
  name: "rig",
  plugins: [
    {
      type: "ptp",
      ipMasq: true,
      ipam: {
        type: "host-local",
        ranges: [[{ subnet: podSubnet }]],
        routes: [{ dst: "0.0.0.0/0" }],
      },
    },
  ],
});

/** It lies beside the audit log. */
export const auditPolicyFile = "audit-policy.json";
const auditMount = "/var/log/rig";

export function kindConfig(
  role: ClusterRole,
  image: string,
  apiServerAddress: string,
  auditLog: string,
): string {
  // No leader election: on a busy machine the only replica could lose its lease and restart.
  const client = { "leader-elect": "false", "kube-api-qps": "200", "kube-api-burst": "400" };
  const patches = [
    { kind: "InitConfiguration", skipPhases: ["preflight", "addon/coredns"] },
    {
      kind: "ClusterConfiguration",
      apiServer: {
        extraArgs: auditSettings(
          `${auditMount}/${auditPolicyFile}`,
          `${auditMount}/${basename(auditLog)}`,
        ),
        extraVolumes: [{ name: "audit", hostPath: auditMount, mountPath: auditMount }],
      },
      controllerManager: { extraArgs: { ...client, "allocate-node-cidrs": "false" } },
      scheduler: { extraArgs: client },
      etcd: { local: { extraArgs: { "unsafe-no-fsync": "true" } } },
    },
    { kind: "KubeletConfiguration", maxPods: 1100, failCgroupV1: false },
  ];
  return stringify({
    apiVersion: "kind.x-k8s.io/v1alpha4",
    kind: "Cluster",
    nodes: [
      {
        role: "control-plane",
        image,
        extraMounts: [{ hostPath: dirname(auditLog), containerPath: auditMount }],
      },
    ],
    networking: { apiServerAddress, podSubnet, disableDefaultCNI: true },
    ...(role === "management" && {
      featureGates: { MutatingAdmissionPolicy: true },
      runtimeConfig: { "admissionregistration.k8s.io/v1beta1": "true" },
    }),
    kubeadmConfigPatches: patches.map((patch) =>
      stringify(patch, { aliasDuplicateObjects: false }),
    ),
  });
}

const policy = {
  apiVersion: "admissionregistration.k8s.io/v1beta1",
  metadata: { name: "hollow-pods" },
};

/** Upstream's hollow pods ask for ten times the CPU that they use, so only 30 would fit two cores. */
export const hollowPodPolicy: Manifest[] = [
  {
    ...policy,
    kind: "MutatingAdmissionPolicy",
    spec: {
      matchConstraints: {
        objectSelector: { matchLabels: { app: "hollow-node" } },
        resourceRules: [
          { apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE"] },
        ],
      },
      reinvocationPolicy: "Never",
      mutations: [
        {
          patchType: "JSONPatch",
          jsonPatch: {
            expression:
              '[JSONPatch{op: "replace", path: "/spec/containers/0/resources/requests/cpu", value: "1m"}]',
          },
        },
      ],
    },
  },
  { ...policy, kind: "MutatingAdmissionPolicyBinding", spec: { policyName: policy.metadata.name } },
];
