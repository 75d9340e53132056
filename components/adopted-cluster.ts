import * as pulumi from "@pulumi/pulumi";
import { stubCrds, stubs } from "../lib/kubernetes/stubs.ts";
import { clusterApiVersion } from "../lib/kubernetes/topology.ts";
import { machineNamespace } from "../lib/stack/description.ts";
import type { ClusterApi } from "./cluster-api.ts";
import { applyCrds, applyManifests, readyWhen, secret } from "./objects.ts";
import type { Cluster } from "./runtime/runtime.ts";

export interface AdoptedClusterArgs {
  management: Cluster;
  workload: Cluster;
  clusterApi: ClusterApi;
}

/** The workload cluster, as a Cluster that Cluster API can add Machines to. */
export class AdoptedCluster extends pulumi.ComponentResource {
  constructor(
    readonly clusterName: string,
    private readonly args: AdoptedClusterArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("rig:index:AdoptedCluster", clusterName, {}, opts);
    const { management, workload, clusterApi } = args;
    const metadata = { name: clusterName, namespace: machineNamespace };

    const { apiVersion, apiGroup, kind } = stubs.controlPlane;
    const crds = applyCrds(management, stubCrds, { parent: this });
    const parts = applyManifests(management, [{ apiVersion, kind, metadata }], {
      parent: this,
      dependsOn: crds,
    });
    const cluster = readyWhen("condition=ControlPlaneInitialized", {
      apiVersion: clusterApiVersion,
      kind: "Cluster",
      metadata,
      spec: { controlPlaneRef: { apiGroup, kind, name: clusterName } },
    });
    applyManifests(management, [cluster], {
      parent: this,
      dependsOn: [clusterApi, workload, ...parts, ...this.secretsFor(clusterName, this)],
    });
    this.registerOutputs();
  }

  /** Declares the Secrets by which a Cluster of this name stands for the workload cluster. */
  secretsFor(cluster: string, parent: pulumi.Resource): pulumi.Resource[] {
    const { management, workload } = this.args;
    const contents = {
      kubeconfig: { value: workload.controllerKubeconfig },
      ca: { "tls.crt": workload.authority.certificate, "tls.key": workload.authority.key },
      bootstrap: { value: "unused" },
    };
    // Cluster API sees only Secrets with this label.
    const labels = { "cluster.x-k8s.io/cluster-name": cluster };
    const secrets = Object.entries(contents).map(([purpose, files]) => ({
      ...secret({ name: `${cluster}-${purpose}`, namespace: machineNamespace, labels }, files),
      type: "cluster.x-k8s.io/secret",
    }));
    return applyManifests(management, secrets, { parent });
  }
}
