import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { type Manifest, ofKind } from "../lib/manifests.ts";
import { accountOf } from "../lib/rbac.ts";
import type { Cluster } from "./runtime/runtime.ts";

type Options = Pick<pulumi.ResourceOptions, "parent" | "dependsOn">;

// Every other kind's Pulumi type is its apiVersion and kind, which is what CustomResource makes.
const coreKinds = {
  Namespace: k8s.core.v1.Namespace,
  Secret: k8s.core.v1.Secret,
  ServiceAccount: k8s.core.v1.ServiceAccount,
};
const builtInNamespaces = ["default", "kube-system", "kube-public", "kube-node-lease"];

/** Declares each object as a resource of its own, so that a preview lists it with no cluster. */
export function applyManifests(
  cluster: Cluster,
  manifests: Manifest[],
  opts: Options,
): pulumi.Resource[] {
  const options = { ...opts, provider: cluster.provider, deletedWith: cluster.storage };
  return manifests.map((manifest) => {
    const { namespace, name } = manifest.metadata;
    const resourceName = namespace ? `${namespace}/${name}` : name;
    if (manifest.apiVersion !== "v1")
      return new k8s.apiextensions.CustomResource(resourceName, manifest, options);
    return new coreKinds[manifest.kind as keyof typeof coreKinds](
      resourceName,
      manifest as object,
      options,
    );
  });
}

/** Declares a controller's RBAC, after the namespace of its service account. */
export function applyRbac(
  cluster: Cluster,
  rbac: Manifest[],
  opts: Pick<Options, "parent">,
): pulumi.Resource[] {
  const name = accountOf(rbac).namespace;
  const namespaces = builtInNamespaces.includes(name)
    ? []
    : [{ apiVersion: "v1", kind: "Namespace", metadata: { name } }];
  return applyManifests(cluster, rbac, {
    ...opts,
    dependsOn: applyManifests(cluster, namespaces, opts),
  });
}

/** Declares CRDs that count as created once they are served. */
export function applyCrds(
  cluster: Cluster,
  manifests: Manifest[],
  opts: Options,
): pulumi.Resource[] {
  const crds = ofKind(manifests, "CustomResourceDefinition").map(
    ({ apiVersion, kind, metadata, spec }) =>
      readyWhen("condition=Established", {
        apiVersion,
        kind,
        metadata,
        spec: withoutDescriptions(spec),
      }),
  );
  return applyManifests(cluster, crds, opts);
}

/** Makes Pulumi wait for a condition or a JSONPath on the object. */
export function readyWhen(condition: string, manifest: Manifest): Manifest {
  const annotations = {
    ...manifest.metadata.annotations,
    "pulumi.com/waitFor": condition,
    "pulumi.com/timeoutSeconds": "120",
  };
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}

/** Descriptions are most of a CRD's size and none of its behaviour, and Pulumi saves them at every step. */
export function withoutDescriptions(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutDescriptions);
  // Outputs, such as a webhook's address, are not plain objects.
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const entries = Object.entries(value)
    // A field that is named "description" has a schema there, not text.
    .filter(([key, child]) => key !== "description" || typeof child !== "string")
    .map(([key, child]: [string, unknown]) => {
      const isData =
        (key === "default" || key === "enum") &&
        typeof (value as { type?: unknown }).type === "string";
      return [key, isData ? child : withoutDescriptions(child)];
    });
  return Object.fromEntries(entries);
}
