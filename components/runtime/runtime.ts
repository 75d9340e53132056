import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "../../lib/kubernetes/manifests.ts";
import type { ServiceAccount } from "../../lib/kubernetes/rbac.ts";
import type { Executable } from "../../lib/slots/executable.ts";

export type ClusterRole = "management" | "workload";

export interface Cluster extends pulumi.ComponentResource {
  readonly provider: k8s.Provider;
  /** Deleting this resource deletes all the cluster's objects, so Pulumi can skip their deletes. */
  readonly storage: pulumi.Resource;
  /** The path of an admin kubeconfig for use on the host. */
  readonly kubeconfigPath: pulumi.Output<string>;
  /** The contents of an admin kubeconfig for use by a controller. Secret. */
  readonly controllerKubeconfig: pulumi.Output<string>;
  /** The CA that signs kubelet certificates. Its key is secret. */
  readonly authority: { certificate: pulumi.Output<string>; key: pulumi.Output<string> };
}

/** A controller's service account in one cluster. */
export interface Identity<C extends Cluster = Cluster> {
  cluster: C;
  account: ServiceAccount;
}

/** Where a controller's webhooks will listen. It is known before the controller starts. */
export interface Webhook {
  /** The `clientConfig` for the webhook at this path. */
  clientConfig(path: string): pulumi.Input<object>;
  readonly port: pulumi.Input<number>;
  /** Where the controller finds `tls.crt` and `tls.key`. */
  readonly certificateDir: pulumi.Input<string>;
}

export type Credentials = Record<"server" | "authority" | "token", pulumi.Input<string>>;

/** The addresses, ports and paths that the runtime assigns to a controller. */
export interface Placement<C extends Cluster = Cluster> {
  /** The address to bind, where a program lets us choose. */
  host: string;
  /** Where it must serve `/readyz`. */
  healthPort: pulumi.Input<number>;
  metricsPort: () => pulumi.Input<number>;
  /** The path of a kubeconfig for a second cluster. */
  kubeconfig: (purpose: string, identity: Identity<C>) => pulumi.Input<string>;
  /** A token for a second cluster, in place of a kubeconfig. */
  credentials: (identity: Identity<C>) => Credentials;
  /** What to write in an argument or a variable so that it has this value, which must not be shown. */
  secret: (name: string, value: pulumi.Input<string>) => pulumi.Input<string>;
}

export interface ControllerArgs<C extends Cluster = Cluster> {
  executable: Executable;
  identity: Identity<C>;
  args: (placement: Placement<C>) => pulumi.Input<string>[];
  env?: (placement: Placement<C>) => Record<string, pulumi.Input<string>>;
  /** The controller's own Deployment and related objects, for a runtime that runs pods. */
  shipped?: Manifest[];
  /** An object that its webhook denies. A dry run checks that the API server reaches the webhook. */
  denied?: Manifest;
  /** Fail at once, quoting the log line, if it gets a Forbidden error during start-up. */
  failWhenForbidden?: boolean;
}

export interface Invocation {
  args: pulumi.Input<string>[];
  env: Record<string, pulumi.Input<string>>;
}

/** The settings that give each Machine a hollow kubelet. */
export interface HollowNodes {
  /** For the Kubemark controller. */
  controllerArgs: pulumi.Input<string>[];
  /** For the spec of each KubemarkMachine. */
  machineSpec: object;
  /** The cluster of the hollow pods, and their namespace if that is not their Machines'. */
  pods: { kubeconfig: pulumi.Input<string>; namespace?: string };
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
    opts: pulumi.ResourceOptions,
  ): Invocation;
  /** Gives the hollow pods somewhere to run. */
  hostHollowNodes(management: C, parent: pulumi.Resource): HollowNodes;
}

/** Kubernetes provider settings for a cluster that the stack created. */
export const disposable: k8s.ProviderArgs = {
  deleteUnreachable: true,
  kubeClientSettings: { qps: 200, burst: 400 },
};
