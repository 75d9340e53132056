import * as pulumi from "@pulumi/pulumi";
import { nodeOverlay, type Overlay } from "../lib/settings/overlay.ts";
import type { KarpenterCrds } from "./karpenter-crds.ts";
import { applyManifests } from "./objects.ts";
import type { Cluster } from "./runtime/runtime.ts";

export interface OverlaysArgs {
  workload: Cluster;
  crds: KarpenterCrds;
  overlays: Overlay[];
}

/** The NodeOverlays of the stack's configuration. They are in force during every test. */
export class Overlays extends pulumi.ComponentResource {
  constructor(name: string, args: OverlaysArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:Overlays", name, {}, opts);
    const { workload, crds, overlays } = args;
    applyManifests(workload, overlays.map(nodeOverlay), { parent: this, dependsOn: crds });
    this.registerOutputs();
  }
}
