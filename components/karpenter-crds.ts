import * as pulumi from "@pulumi/pulumi";
import { type Manifest, readManifests } from "../lib/kubernetes/manifests.ts";
import { applyCrds } from "./objects.ts";
import type { Cluster } from "./runtime/runtime.ts";

export interface KarpenterCrdsArgs {
  workload: Cluster;
  /** The CRDs that the provider ships. They are part of what is tested. */
  providers: Manifest[];
  /** Folders of core's CRDs, best first, for the kinds that the provider leaves out. */
  core: string[];
}

/**
 * The provider's CRDs, and those of core's that it leaves out, such as NodeOverlay. The suite lists
 * each after every spec, and waits 15 minutes for one that is not served.
 */
export class KarpenterCrds extends pulumi.ComponentResource {
  constructor(name: string, args: KarpenterCrdsArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:KarpenterCrds", name, {}, opts);
    const candidates = [...args.providers, ...[...new Set(args.core)].flatMap(readManifests)];
    const names = candidates.map(({ metadata }) => metadata.name);
    const crds = candidates.filter(({ metadata }, index) => names.indexOf(metadata.name) === index);
    applyCrds(args.workload, crds, { parent: this });
    this.registerOutputs();
  }
}
