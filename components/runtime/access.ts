import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { ServiceAccount } from "../../lib/kubernetes/rbac.ts";
import { optionsIn, type Target } from "../objects.ts";
import { renderKubeconfig } from "./kubeconfig.ts";
import type { Credentials } from "./runtime.ts";

/** The connection details that a controller outside the cluster uses. */
export interface Remote extends Target {
  server: pulumi.Input<string>;
  authority: { certificate: pulumi.Input<string> };
}

/** A service account's own token. `opts` must depend on that account. */
export function tokenOf(
  cluster: Remote,
  { namespace, name }: ServiceAccount,
  opts: pulumi.ResourceOptions,
): Credentials {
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
  const token = data.apply(({ token = "" }) => atob(token));
  return { server: cluster.server, authority: cluster.authority.certificate, token };
}

export function tokenKubeconfig(
  cluster: Remote,
  account: ServiceAccount,
  opts: pulumi.ResourceOptions,
): pulumi.Output<string> {
  return pulumi
    .output(tokenOf(cluster, account, opts))
    .apply(({ server, authority, token }) =>
      renderKubeconfig(account.name, server, authority, { token }),
    );
}
