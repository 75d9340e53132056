// The objects that give a shape to Cluster API.
import { deploymentNameOf, type Shape } from "../settings/shape.ts";
import { modules } from "../toolchain/versions.ts";
import type { Manifest } from "./manifests.ts";
import { annotationsOf, kubemarkOptionsOf, machineLabelsOf, memberLabelsOf } from "./shapes.ts";
import { clusterApiVersion, kubemarkVersion } from "./topology.ts";

export const deploymentLabel = "cluster.x-k8s.io/deployment-name";
export const clusterLabel = "cluster.x-k8s.io/cluster-name";
/** The Kubemark controller fails the launch of a Machine that has this. */
export const failLaunchAnnotation = "rig.karpenter.sh/fail-launch";
const templateKind = "KubemarkMachineTemplate";

/** Where a MachineDeployment goes, and what it has beside its shape. */
export interface DeploymentOptions {
  namespace: string;
  clusterName: string;
  /** What every machine of the stack has in its spec. */
  machineSpec: object;
  priceAnnotation?: string;
  /** In place of a member's. */
  labels?: Record<string, string>;
  machineLabels?: Record<string, string>;
  machineAnnotations?: Record<string, string>;
  /** Left out for a member: that field is the provider's, and an update must not reset it. */
  replicas?: number;
}

/** Machines must name bootstrap data, though a hollow kubelet reads none. */
export function bootstrapSecretOf(clusterName: string): string {
  return `${clusterName}-bootstrap`;
}

/** The annotation that has the Kubemark controller give Machines provider IDs of this form. */
export function providerIdsOf(format: string | undefined): Record<string, string> | undefined {
  return format ? { "rig.karpenter.sh/provider-id": format } : undefined;
}

export function machineDeploymentOf(
  shape: Shape,
  options: DeploymentOptions,
): { template: Manifest; deployment: Manifest } {
  const { namespace, clusterName, labels = memberLabelsOf(shape), replicas } = options;
  const name = deploymentNameOf(shape);
  // Never the member label: on a Machine it means "already claimed".
  const matchLabels = { [clusterLabel]: clusterName, [deploymentLabel]: name };
  const spec = { ...options.machineSpec, kubemarkOptions: kubemarkOptionsOf(shape) };
  const annotations = annotationsOf(shape, options.priceAnnotation);
  return {
    template: {
      apiVersion: kubemarkVersion,
      kind: templateKind,
      metadata: { name, namespace },
      spec: { template: { spec } },
    },
    deployment: {
      apiVersion: clusterApiVersion,
      kind: "MachineDeployment",
      metadata: { name, namespace, labels, annotations },
      spec: {
        clusterName,
        replicas,
        selector: { matchLabels },
        template: {
          metadata: {
            labels: { ...machineLabelsOf(shape), ...options.machineLabels, ...matchLabels },
            annotations: options.machineAnnotations,
          },
          spec: {
            clusterName,
            version: modules.kubernetes.version,
            bootstrap: { dataSecretName: bootstrapSecretOf(clusterName) },
            infrastructureRef: {
              apiGroup: kubemarkVersion.split("/")[0],
              kind: templateKind,
              name,
            },
          },
        },
      },
    },
  };
}
