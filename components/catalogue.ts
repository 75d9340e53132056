import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "../lib/kubernetes/manifests.ts";
import {
  annotationsOf,
  catalogueCluster,
  kubemarkOptionsOf,
  memberLabelsOf,
} from "../lib/kubernetes/shapes.ts";
import {
  clusterApiVersion,
  clusterClass,
  clusterOfClass,
  kubemarkVersion,
  type Worker,
  workerName,
} from "../lib/kubernetes/topology.ts";
import { manualDeployment, type Shape } from "../lib/settings/shape.ts";
import { machineNamespace as namespace } from "../lib/stack/description.ts";
import { modules } from "../lib/toolchain/versions.ts";
import type { AdoptedCluster } from "./adopted-cluster.ts";
import type { Kubemark } from "./kubemark.ts";
import { applyManifests, optionsIn, readyWhen, undoesEdits } from "./objects.ts";
import type { Cluster } from "./runtime/runtime.ts";

export interface CatalogueArgs {
  management: Cluster;
  cluster: AdoptedCluster;
  kubemark: Kubemark;
  shapes: Shape[];
  /** Hold each kubelet back until the provider has passed on its NodeClaim's labels. */
  awaitNodeLabels?: boolean;
  /** Have Cluster API's topology controller make the MachineDeployments. */
  clusterClass?: boolean;
}

const templateKind = "KubemarkMachineTemplate";

/** One MachineDeployment for each shape, and one more that Karpenter leaves alone. */
export class Catalogue extends pulumi.ComponentResource {
  constructor(
    name: string,
    private readonly args: CatalogueArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("rig:index:Catalogue", name, {}, opts);
    const manual = args.shapes
      .slice(0, 1)
      .map((shape) => ({ ...shape, name: manualDeployment, min: 0, max: 1000 }));
    const shapes = [...args.shapes, ...manual];
    if (args.clusterClass) this.declareTopology(shapes);
    else for (const shape of shapes) this.declareDeployment(shape);
    this.registerOutputs();
  }

  private declareDeployment(shape: Shape): void {
    const { cluster, kubemark } = this.args;
    const spec = { kubemarkOptions: kubemarkOptionsOf(shape), ...kubemark.hollowNodes.machineSpec };
    const template = {
      apiVersion: kubemarkVersion,
      kind: templateKind,
      metadata: { name: shape.name, namespace },
      spec: { template: { spec } },
    };
    const dependsOn = [cluster, ...this.apply([template], [kubemark])];
    this.apply([this.machineDeployment(shape)], dependsOn);
  }

  /** A topology cannot be added to a Cluster, so this is a second one for the same workload cluster. */
  private declareTopology(shapes: Shape[]): void {
    const { management, cluster, kubemark } = this.args;
    const { machineSpec } = kubemark.hollowNodes;
    const { templates, definition } = clusterClass(
      catalogueCluster,
      ["MachineDeployment"],
      machineSpec,
    );
    const workers = shapes.map((shape): Worker => ({
      kind: "MachineDeployment",
      name: shape.name,
      annotations: { ...annotationsOf(shape), ...this.machineAnnotations(shape) },
      kubemarkOptions: kubemarkOptionsOf(shape),
    }));
    const defined = this.apply(
      [readyWhen("condition=VariablesReady", definition)],
      this.apply(templates, [cluster, kubemark]),
    );
    const topology = this.apply(
      [readyWhen("condition=TopologyReconciled", clusterOfClass(catalogueCluster, {}, workers))],
      [...defined, ...cluster.secretsFor(catalogueCluster, this)],
    );
    // Not through the topology, which would put the label on the Machines too.
    for (const shape of this.args.shapes) {
      const metadata = {
        name: workerName(catalogueCluster, shape.name),
        namespace,
        labels: memberLabelsOf(shape),
        annotations: undoesEdits,
      };
      new k8s.apiextensions.CustomResourcePatch(
        metadata.name,
        { apiVersion: clusterApiVersion, kind: "MachineDeployment", metadata },
        optionsIn(management, { parent: this, dependsOn: topology }),
      );
    }
  }

  private apply(manifests: Manifest[], dependsOn: pulumi.Resource[]): pulumi.Resource[] {
    return applyManifests(this.args.management, manifests, { parent: this, dependsOn });
  }

  private machineAnnotations({ name, min }: Shape): Record<string, string> | undefined {
    // No NodeClaim would release a Machine that a minimum size keeps.
    const isHeld = this.args.awaitNodeLabels && name !== manualDeployment && !min;
    return isHeld ? { "rig.karpenter.sh/await-node-labels": "true" } : undefined;
  }

  /** It has no `replicas`: that field is the provider's, and an update must not reset it. */
  private machineDeployment(shape: Shape): Manifest {
    const { clusterName, bootstrapSecret } = this.args.cluster;
    const { name } = shape;
    // Never the member label: on a Machine it means "already claimed".
    const labels = {
      "cluster.x-k8s.io/cluster-name": clusterName,
      "cluster.x-k8s.io/deployment-name": name,
    };
    return {
      apiVersion: clusterApiVersion,
      kind: "MachineDeployment",
      metadata: {
        name,
        namespace,
        annotations: annotationsOf(shape),
        ...(name !== manualDeployment && { labels: memberLabelsOf(shape) }),
      },
      spec: {
        clusterName,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels, annotations: this.machineAnnotations(shape) },
          spec: {
            clusterName,
            version: modules.kubernetes.version,
            bootstrap: { dataSecretName: bootstrapSecret },
            infrastructureRef: {
              apiGroup: kubemarkVersion.split("/")[0],
              kind: templateKind,
              name,
            },
          },
        },
      },
    };
  }
}
