import * as pulumi from "@pulumi/pulumi";
import { machineNamespace } from "../lib/description.ts";
import type { Manifest } from "../lib/manifests.ts";
import type { ClusterApi } from "./cluster-api.ts";
import { applyCrds, applyManifests, readyWhen, secret } from "./objects.ts";
import type { Cluster } from "./runtime/runtime.ts";

export interface AdoptedClusterArgs {
  management: Cluster;
  workload: Cluster;
  clusterApi: ClusterApi;
}

const controlPlane = { apiGroup: "controlplane.cluster.x-k8s.io", kind: "AdoptedControlPlane" };

/** A control plane that exists already. It has no controller: its status is its schema's default. */
const controlPlaneCrd: Manifest = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: {
    name: `adoptedcontrolplanes.${controlPlane.apiGroup}`,
    labels: { "cluster.x-k8s.io/v1beta2": "v1alpha1" },
  },
  spec: {
    group: controlPlane.apiGroup,
    scope: "Namespaced",
    names: { kind: controlPlane.kind, plural: "adoptedcontrolplanes" },
    versions: [
      {
        name: "v1alpha1",
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: {
            type: "object",
            properties: {
              status: {
                type: "object",
                "x-kubernetes-preserve-unknown-fields": true,
                default: {
                  // Without this Cluster API does not watch Nodes.
                  initialization: { controlPlaneInitialized: true },
                  // Without this it neither drains nor deletes them.
                  externalManagedControlPlane: true,
                },
              },
            },
          },
        },
      },
    ],
  },
};

/** The workload cluster, as a Cluster that Cluster API can add Machines to. */
export class AdoptedCluster extends pulumi.ComponentResource {
  /** Machines must name bootstrap data, though a hollow kubelet reads none. */
  readonly bootstrapSecret: string;

  constructor(
    readonly clusterName: string,
    { management, workload, clusterApi }: AdoptedClusterArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("rig:index:AdoptedCluster", clusterName, {}, opts);
    const metadata = { name: clusterName, namespace: machineNamespace };
    this.bootstrapSecret = `${clusterName}-bootstrap`;

    const secrets = [
      this.secret(`${clusterName}-kubeconfig`, { value: workload.controllerKubeconfig }),
      this.secret(`${clusterName}-ca`, {
        "tls.crt": workload.authority.certificate,
        "tls.key": workload.authority.key,
      }),
      this.secret(this.bootstrapSecret, { value: "unused" }),
    ];
    const stub = {
      apiVersion: `${controlPlane.apiGroup}/v1alpha1`,
      kind: controlPlane.kind,
      metadata,
    };
    const crd = applyCrds(management, [controlPlaneCrd], { parent: this });
    const parts = applyManifests(management, [stub, ...secrets], { parent: this, dependsOn: crd });

    const cluster = readyWhen("condition=ControlPlaneInitialized", {
      apiVersion: "cluster.x-k8s.io/v1beta2",
      kind: "Cluster",
      metadata,
      spec: { controlPlaneRef: { ...controlPlane, name: clusterName } },
    });
    applyManifests(management, [cluster], {
      parent: this,
      dependsOn: [clusterApi, workload, ...parts],
    });
    this.registerOutputs();
  }

  private secret(name: string, data: Record<string, pulumi.Input<string>>): Manifest {
    // Cluster API sees only Secrets with this label.
    const labels = { "cluster.x-k8s.io/cluster-name": this.clusterName };
    const metadata = { name, namespace: machineNamespace, labels };
    return { ...secret(metadata, data), type: "cluster.x-k8s.io/secret" };
  }
}
