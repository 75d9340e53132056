import * as pulumi from "@pulumi/pulumi";
import { accountOf } from "../lib/kubernetes/rbac.ts";
import type { KubemarkSlot } from "../lib/slots/kubemark.ts";
import type { ClusterApi } from "./cluster-api.ts";
import { applyCrds, applyRbac } from "./objects.ts";
import type { Cluster, HollowNodes, Runtime } from "./runtime/runtime.ts";

export interface KubemarkArgs {
  runtime: Runtime;
  management: Cluster;
  clusterApi: ClusterApi;
  slot: KubemarkSlot;
}

/** The infrastructure provider: it makes a hollow kubelet for each Machine. */
export class Kubemark extends pulumi.ComponentResource {
  readonly hollowNodes: HollowNodes;

  constructor(name: string, args: KubemarkArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:Kubemark", name, {}, opts);
    const { runtime, management, clusterApi, slot } = args;
    const crds = applyCrds(management, slot.crds, { parent: this });
    const rbac = applyRbac(management, slot.rbac, { parent: this });
    this.hollowNodes = runtime.hostHollowNodes(management, this);
    runtime.controller(
      name,
      {
        executable: slot.executable,
        identity: { cluster: management, account: accountOf(slot.rbac) },
        args: ({ host, healthPort }) => [
          ...slot.args,
          ...this.hollowNodes.controllerArgs,
          pulumi.interpolate`--health-addr=${host}:${healthPort}`,
        ],
      },
      { parent: this, dependsOn: [clusterApi, ...crds, ...rbac] },
    );
    this.registerOutputs();
  }
}
