import * as pulumi from "@pulumi/pulumi";
import { type Manifest, readManifests } from "../lib/manifests.ts";
import { applyCrds } from "./objects.ts";
import type { Cluster } from "./runtime/runtime.ts";

export interface KarpenterCrdsArgs {
  workload: Cluster;
  /** The CRDs that the provider ships. They are part of what is tested. */
  providers: Manifest[];
  /** Folders of core's CRDs, best first, for the kinds that the provider leaves out. */
  core: string[];
}

// The suite lists these after every spec, and waits 15 minutes for one that is not served.
const cleanedUpBySuite = ["nodeoverlays.karpenter.sh", "capacitybuffers.autoscaling.x-k8s.io"];

/** The provider's CRDs, with NodeOverlay and CapacityBuffer. */
export class KarpenterCrds extends pulumi.ComponentResource {
  constructor(name: string, args: KarpenterCrdsArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:KarpenterCrds", name, {}, opts);
    const candidates = [...args.providers, ...[...new Set(args.core)].flatMap(readManifests)];
    const extras = cleanedUpBySuite.flatMap(
      (crd) => candidates.find(({ metadata }) => metadata.name === crd) ?? [],
    );
    applyCrds(args.workload, [...new Set([...args.providers, ...extras])], { parent: this });
    this.registerOutputs();
  }
}
