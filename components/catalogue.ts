import * as pulumi from "@pulumi/pulumi";
import { machineNamespace } from "../lib/description.ts";
import type { Manifest } from "../lib/manifests.ts";
import {
  annotationsOf,
  capacityOf,
  manualDeployment,
  memberLabel,
  nodeLabelsOf,
  type Shape,
  unregisteredTaint,
} from "../lib/shape.ts";
import { modules } from "../lib/toolchain/versions.ts";
import type { AdoptedCluster } from "./adopted-cluster.ts";
import type { Kubemark } from "./kubemark.ts";
import { applyManifests } from "./objects.ts";
import type { Cluster } from "./runtime/runtime.ts";

export interface CatalogueArgs {
  management: Cluster;
  cluster: AdoptedCluster;
  kubemark: Kubemark;
  shapes: Shape[];
  /** Hold each kubelet back until the provider has passed on its NodeClaim's labels. */
  awaitNodeLabels: boolean;
}

const infrastructure = {
  apiGroup: "infrastructure.cluster.x-k8s.io",
  kind: "KubemarkMachineTemplate",
};

/** One MachineDeployment for each shape, and one more that Karpenter leaves alone. */
export class Catalogue extends pulumi.ComponentResource {
  constructor(name: string, args: CatalogueArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:Catalogue", name, {}, opts);
    const { management, cluster, kubemark, shapes } = args;
    const manual = shapes
      .slice(0, 1)
      .map((shape) => ({ ...shape, name: manualDeployment, max: 1000 }));
    for (const shape of [...shapes, ...manual]) {
      const template = applyManifests(management, [machineTemplate(shape, kubemark)], {
        parent: this,
        dependsOn: kubemark,
      });
      const dependsOn = [cluster, ...template];
      applyManifests(management, [machineDeployment(shape, args)], { parent: this, dependsOn });
    }
    this.registerOutputs();
  }
}

function machineTemplate(shape: Shape, { hollowNodes }: Kubemark): Manifest {
  const kubemarkOptions = {
    extendedResources: capacityOf(shape),
    nodeLabels: nodeLabelsOf(shape),
    registerWithTaints: [unregisteredTaint],
  };
  return {
    apiVersion: `${infrastructure.apiGroup}/v1alpha4`,
    kind: infrastructure.kind,
    metadata: { name: shape.name, namespace: machineNamespace },
    spec: { template: { spec: { kubemarkOptions, ...hollowNodes.machineSpec } } },
  };
}

/** It has no `replicas`: that field is the provider's, and an update must not reset it. */
function machineDeployment(shape: Shape, { cluster, awaitNodeLabels }: CatalogueArgs): Manifest {
  const { clusterName, bootstrapSecret } = cluster;
  const isMember = shape.name !== manualDeployment;
  // Never the member label: on a Machine it means "already claimed".
  const labels = {
    "cluster.x-k8s.io/cluster-name": clusterName,
    "cluster.x-k8s.io/deployment-name": shape.name,
  };
  const held = isMember &&
    awaitNodeLabels && { annotations: { "rig.karpenter.sh/await-node-labels": "true" } };
  return {
    apiVersion: "cluster.x-k8s.io/v1beta2",
    kind: "MachineDeployment",
    metadata: {
      name: shape.name,
      namespace: machineNamespace,
      annotations: annotationsOf(shape),
      ...(isMember && { labels: { [memberLabel]: "" } }),
    },
    spec: {
      clusterName,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels, ...held },
        spec: {
          clusterName,
          version: modules.kubernetes.version,
          bootstrap: { dataSecretName: bootstrapSecret },
          infrastructureRef: { ...infrastructure, name: shape.name },
        },
      },
    },
  };
}
