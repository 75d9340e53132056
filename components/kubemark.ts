import * as pulumi from "@pulumi/pulumi";
import { accountOf } from "../lib/kubernetes/rbac.ts";
import type { KubemarkSlot } from "../lib/slots/kubemark.ts";
import { machineNamespace as namespace } from "../lib/stack/description.ts";
import type { ClusterApi } from "./cluster-api.ts";
import { applyCrds, applyManifests, applyRbac, secret } from "./objects.ts";
import type { Cluster, HollowNodes, Runtime } from "./runtime/runtime.ts";

export interface KubemarkArgs {
  runtime: Runtime;
  management: Cluster;
  clusterApi: ClusterApi;
  slot: KubemarkSlot;
  /** The cluster for the hollow pods. The default is `management`. */
  podCluster?: Cluster;
}

/** The infrastructure provider: it makes a hollow kubelet for each Machine. */
export class Kubemark extends pulumi.ComponentResource {
  readonly hollowNodes: HollowNodes;

  constructor(name: string, args: KubemarkArgs, opts?: pulumi.ComponentResourceOptions) {
    super("rig:index:Kubemark", name, {}, opts);
    const { runtime, management, clusterApi, slot, podCluster = management } = args;
    const crds = applyCrds(management, slot.crds, { parent: this });
    const rbac = applyRbac(management, slot.rbac, { parent: this });
    this.hollowNodes = runtime.hostHollowNodes(podCluster, this);
    if (podCluster !== management) {
      const ref = { name: "hollow-cluster", namespace };
      const access = secret(ref, { kubeconfig: podCluster.controllerKubeconfig, namespace });
      applyManifests(management, [access], { parent: this });
      this.hollowNodes.machineSpec = { kubemarkHollowPodClusterSecretRef: ref };
    }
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
