import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import {
  type DeploymentOptions,
  machineDeploymentOf,
  providerIdsOf,
} from "../lib/kubernetes/machine-deployment.ts";
import { ofThisCluster } from "../lib/kubernetes/neighbours.ts";
import type { Manifest } from "../lib/kubernetes/manifests.ts";
import {
  annotationsOf,
  catalogueCluster,
  kubemarkOptionsOf,
  machineLabelsOf,
  memberLabelsOf,
} from "../lib/kubernetes/shapes.ts";
import {
  clusterApiVersion,
  clusterClass,
  clusterOfClass,
  type Worker,
  workerName,
} from "../lib/kubernetes/topology.ts";
import { deploymentNameOf, manualDeployment, type Shape } from "../lib/settings/shape.ts";
import { machineNamespace as namespace } from "../lib/stack/description.ts";
import type { AdoptedCluster } from "./adopted-cluster.ts";
import type { Kubemark } from "./kubemark.ts";
import { Neighbours } from "./neighbours.ts";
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
  /** A further annotation that gives each shape's price. */
  priceAnnotation?: string;
  /** Such as aws:///zone-a/{name}. */
  providerIdFormat?: string;
}

/** Each costs the update two objects, and most tests launch the first shapes. */
const shapesWithNamesakes = 2;

/** One MachineDeployment for each shape, one to scale by hand, and their neighbours. */
export class Catalogue extends pulumi.ComponentResource {
  constructor(
    name: string,
    private readonly args: CatalogueArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("rig:index:Catalogue", name, {}, opts);
    const manual = args.shapes.slice(0, 1).map((shape) => ({
      ...shape,
      name: manualDeployment,
      deploymentName: undefined,
      min: 0,
      max: 1000,
    }));
    const shapes = [...args.shapes, ...manual];
    if (args.clusterClass) this.declareTopology(shapes);
    else for (const shape of shapes) this.declareDeployment(shape);
    const { management, cluster, kubemark } = args;
    const namesakes = args.shapes
      .slice(0, shapesWithNamesakes)
      .map((shape) => ({ ...shape, deploymentName: this.nameOf(shape) }));
    new Neighbours(
      `${name}-neighbours`,
      { management, shapes: namesakes, beside: this.placement() },
      { parent: this, dependsOn: [cluster, kubemark] },
    );
    this.registerOutputs();
  }

  private placement(): DeploymentOptions {
    const { cluster, kubemark, priceAnnotation } = this.args;
    const { machineSpec } = kubemark.hollowNodes;
    return { namespace, clusterName: cluster.clusterName, machineSpec, priceAnnotation };
  }

  private nameOf(shape: Shape): string {
    const name = deploymentNameOf(shape);
    return this.args.clusterClass ? workerName(catalogueCluster, name) : name;
  }

  private declareDeployment(shape: Shape): void {
    const { cluster, kubemark } = this.args;
    const { template, deployment } = machineDeploymentOf(shape, {
      ...this.placement(),
      machineAnnotations: this.machineAnnotations(shape),
      ...(shape.name === manualDeployment && { labels: ofThisCluster }),
    });
    this.apply([deployment], [cluster, ...this.apply([template], [kubemark])]);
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
      name: deploymentNameOf(shape),
      labels: {
        ...machineLabelsOf(shape),
        ...(shape.name === manualDeployment && ofThisCluster),
      },
      annotations: {
        ...annotationsOf(shape, this.args.priceAnnotation),
        ...this.machineAnnotations(shape),
      },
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
        name: this.nameOf(shape),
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
    const ids = providerIdsOf(this.args.providerIdFormat);
    return isHeld ? { ...ids, "rig.karpenter.sh/await-node-labels": "true" } : ids;
  }
}
