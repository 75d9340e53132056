import * as pulumi from "@pulumi/pulumi";
import {
  type DeploymentOptions,
  machineDeploymentOf,
} from "../lib/kubernetes/machine-deployment.ts";
import {
  neighbourNamespace,
  ofOtherCluster,
  ofThisCluster,
  otherCluster,
  spareMachines,
} from "../lib/kubernetes/neighbours.ts";
import { decoyDeployment, type Shape } from "../lib/settings/shape.ts";
import { applyManifests } from "./objects.ts";
import type { Cluster } from "./runtime/runtime.ts";

export interface NeighboursArgs {
  management: Cluster;
  /** The shapes whose names another namespace has too. The decoy is like the first. */
  shapes: Shape[];
  /** Where the members are. */
  beside: DeploymentOptions;
}

/** What a provider must leave alone, placed so that a careless one takes it first. */
export class Neighbours extends pulumi.ComponentResource {
  constructor(name: string, args: NeighboursArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:Neighbours", name, {}, opts);
    const { management, shapes, beside } = args;
    const declare = (shape: Shape, options: DeploymentOptions, after: pulumi.Resource[]): void => {
      const { template, deployment } = machineDeploymentOf(shape, options);
      const dependsOn = applyManifests(management, [template], { parent: this, dependsOn: after });
      applyManifests(management, [deployment], { parent: this, dependsOn });
    };
    const ready = [opts?.dependsOn ?? []].flat() as pulumi.Resource[];

    for (const { zone, arch } of shapes.slice(0, 1)) {
      const size = { cpu: 256, memory: "1Ti", price: 0.0001, max: 1000 };
      const decoy: Shape = {
        name: decoyDeployment,
        zone,
        arch,
        capacityType: "on-demand",
        ...size,
      };
      declare(decoy, { ...beside, labels: ofThisCluster }, ready);
    }

    const metadata = { name: neighbourNamespace };
    const namespace = applyManifests(
      management,
      [{ apiVersion: "v1", kind: "Namespace", metadata }],
      {
        parent: this,
      },
    );
    const cluster = applyManifests(management, [otherCluster(beside.clusterName, metadata.name)], {
      parent: this,
      dependsOn: [...ready, ...namespace],
    });
    const theirs = { labels: ofOtherCluster, machineLabels: ofOtherCluster };
    for (const shape of shapes)
      declare(
        { ...shape, min: 0 },
        { ...beside, ...theirs, namespace: neighbourNamespace, replicas: spareMachines },
        cluster,
      );
    this.registerOutputs();
  }
}
