import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { type Manifest, ofKind, withoutDescriptions } from "../lib/kubernetes/manifests.ts";
import { accountOf } from "../lib/kubernetes/rbac.ts";
import type { Cluster } from "./runtime/runtime.ts";

interface Options extends Pick<pulumi.ResourceOptions, "parent" | "dependsOn"> {
  /** Keeps the resources' names apart from those of like objects in another cluster. */
  prefix?: string;
}

/** A cluster to put objects in. With no `storage`, it outlives the stack, and each is deleted. */
export type Target = Pick<Cluster, "provider"> & Partial<Pick<Cluster, "storage">>;

// Every other kind's Pulumi type is its apiVersion and kind, which is what CustomResource makes.
const coreKinds = k8s.core.v1 as unknown as Record<string, typeof k8s.core.v1.Secret | undefined>;
const builtInNamespaces = ["default", "kube-system", "kube-public", "kube-node-lease"];

/** With this annotation the next `up` undoes an edit by hand, where it would fail on the conflict. */
export const undoesEdits = { "pulumi.com/patchForce": "true" };

export function optionsIn(
  cluster: Target,
  opts: pulumi.ResourceOptions,
): pulumi.CustomResourceOptions {
  return { ...opts, provider: cluster.provider, deletedWith: cluster.storage };
}

/** Declares each object as a resource of its own, so that a preview lists it with no cluster. */
export function applyManifests(
  cluster: Target,
  manifests: Manifest[],
  { prefix, ...opts }: Options,
): pulumi.Resource[] {
  const options = optionsIn(cluster, opts);
  return manifests.map((given) => {
    const manifest = annotated(given, undoesEdits);
    const { namespace, name } = manifest.metadata;
    const resourceName = [prefix, namespace, name].filter(Boolean).join("/");
    const CoreKind = manifest.apiVersion === "v1" && coreKinds[manifest.kind];
    return CoreKind
      ? new CoreKind(resourceName, manifest as object, options)
      : new k8s.apiextensions.CustomResource(resourceName, manifest, options);
  });
}

/** Declares a controller's RBAC, after the namespace of its service account. */
export function applyRbac(
  cluster: Cluster,
  rbac: Manifest[],
  opts: Omit<Options, "dependsOn">,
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

export function secret(
  metadata: Manifest["metadata"],
  files: Record<string, pulumi.Input<string>>,
): Manifest {
  const data = Object.entries(files).map(([key, text]) => [
    key,
    pulumi.output(text).apply((each) => Buffer.from(each).toString("base64")),
  ]);
  return { apiVersion: "v1", kind: "Secret", metadata, data: Object.fromEntries(data) };
}

/** Makes Pulumi wait for a condition or a JSONPath on the object. */
export function readyWhen(condition: string, manifest: Manifest): Manifest {
  return annotated(manifest, {
    "pulumi.com/waitFor": condition,
    "pulumi.com/timeoutSeconds": "120",
  });
}

/** For an object that cannot be ready until a later one is, as a Service before its pod. */
export function withoutWaiting(manifest: Manifest): Manifest {
  return annotated(manifest, { "pulumi.com/skipAwait": "true" });
}

function annotated(manifest: Manifest, added: Record<string, string>): Manifest {
  const annotations = { ...manifest.metadata.annotations, ...added };
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}
