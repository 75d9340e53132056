import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { ServiceAccount } from "../../../lib/kubernetes/rbac.ts";
import { optionsIn, type Target } from "../../objects.ts";
import { renderKubeconfig } from "../kubeconfig.ts";

/** The connection details that a pod of another cluster uses. */
export interface Remote extends Target {
  server: pulumi.Input<string>;
  authority: { certificate: pulumi.Input<string> };
}

/** A kubeconfig with a service account's own token. `opts` must depend on that account. */
export function tokenKubeconfig(
  cluster: Remote,
  { namespace, name }: ServiceAccount,
  opts: pulumi.ResourceOptions,
): pulumi.Output<string> {
  // Pulumi waits until Kubernetes has filled in a Secret of this type.
  const { data } = new k8s.core.v1.Secret(
    `${namespace}/${name}-token`,
    {
      type: "kubernetes.io/service-account-token",
      metadata: {
        namespace,
        name: `${name}-token`,
        annotations: { "kubernetes.io/service-account.name": name },
      },
    },
    optionsIn(cluster, opts),
  );
  return pulumi
    .all([cluster.server, cluster.authority.certificate, data])
    .apply(([server, authority, { token = "" }]) =>
      renderKubeconfig(name, server, authority, { token: atob(token) }),
    );
}
