import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "../../lib/kubernetes/manifests.ts";
import type { ServiceAccount } from "../../lib/kubernetes/rbac.ts";
import type { Executable } from "../../lib/slots/executable.ts";

export type ClusterRole = "management" | "workload";

export interface Cluster extends pulumi.ComponentResource {
  readonly provider: k8s.Provider;
  /** Deleting this takes the cluster's objects with it, so they need no deletes of their own. */
  readonly storage: pulumi.Resource;
  /** The path of an admin's kubeconfig, with the address as the host sees it. */
  readonly kubeconfigPath: pulumi.Output<string>;
  /** A whole admin's kubeconfig, with the address as a controller sees it. Secret. */
  readonly controllerKubeconfig: pulumi.Output<string>;
  /** The CA that signs kubelet certificates. Its key is secret. */
  readonly authority: { certificate: pulumi.Output<string>; key: pulumi.Output<string> };
}

/** Who a controller is in one cluster. */
export interface Identity<C extends Cluster = Cluster> {
  cluster: C;
  account: ServiceAccount;
}

/** Where a controller's webhooks will listen. It is known before the controller starts. */
export interface Webhook {
  /** How an API server calls one of them. */
  clientConfig(path: string): pulumi.Input<object>;
  readonly port: pulumi.Input<number>;
  /** Where the controller finds `tls.crt` and `tls.key`. */
  readonly certificateDir: pulumi.Input<string>;
}

/** What a controller's arguments can ask of the place where it runs. */
export interface Placement<C extends Cluster = Cluster> {
  /** The address to bind, where a program lets us choose. */
  host: string;
  /** Where it must serve `/readyz`. */
  healthPort: pulumi.Input<number>;
  metricsPort: () => pulumi.Input<number>;
  /** The path of a kubeconfig for a second cluster. */
  kubeconfig: (purpose: string, identity: Identity<C>) => pulumi.Input<string>;
}

export interface ControllerArgs<C extends Cluster = Cluster> {
  executable: Executable;
  identity: Identity<C>;
  args: (placement: Placement<C>) => pulumi.Input<string>[];
  env?: (placement: Placement<C>) => Record<string, string>;
  /** Its own Deployment and what goes with that, for a runtime that runs pods. */
  shipped?: Manifest[];
  /** An object that its webhook denies. Where a network lies between, that proves the way open. */
  denied?: Manifest;
  /** Fail at once, with the log line, if it is refused a permission as it starts. */
  failWhenForbidden?: boolean;
}

export interface Invocation {
  args: pulumi.Input<string>[];
  env: Record<string, pulumi.Input<string>>;
}

/** What it takes to get a hollow kubelet for each Machine. */
export interface HollowNodes {
  /** For the Kubemark controller. */
  controllerArgs: pulumi.Input<string>[];
  /** For the spec of each KubemarkMachine. */
  machineSpec: object;
  /** Where the host finds the hollow pods. */
  pods: { kubeconfig: pulumi.Input<string>; namespace: string };
}

/**
 * What the components run on: host processes or kind. `C` is the runtime's own cluster class, so
 * pass a runtime only the clusters that it created.
 */
export interface Runtime<C extends Cluster = Cluster> {
  /** Holds the stack's description and logs. */
  readonly folder: pulumi.Output<string>;
  /** The long-lived programs declared so far. */
  readonly components: readonly string[];
  cluster(role: ClusterRole): C;
  webhook(controller: string, identity: Identity<C>, parent: pulumi.Resource): Webhook;
  controller(name: string, args: ControllerArgs<C>, opts: pulumi.ResourceOptions): pulumi.Resource;
  /**
   * Returns the arguments and environment for a controller that the user starts. A runtime that
   * runs controllers only in pods does not have it.
   */
  invocation?(
    name: string,
    args: Omit<ControllerArgs<C>, "executable">,
    parent: pulumi.Resource,
  ): Invocation;
  /** Gives the hollow pods somewhere to run. */
  hostHollowNodes(management: C, parent: pulumi.Resource): HollowNodes;
}

/** How Pulumi treats a cluster that the stack made. */
export const disposable: k8s.ProviderArgs = {
  deleteUnreachable: true,
  kubeClientSettings: { qps: 200, burst: 400 },
};
