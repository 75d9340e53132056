import { type Configuration, HttpMethod } from "@kubernetes/client-node";
import type { Kind } from "./objects.ts";
import { sendJson } from "./transport.ts";

export interface ServedKind extends Kind {
  /** Lists its objects in all namespaces. */
  path: string;
}

interface Group {
  metadata?: { name?: string };
  /** The preferred one comes first. */
  versions?: {
    version: string;
    resources?: { resource: string; responseKind?: { kind: string }; verbs: string[] }[];
  }[];
}

const asDiscovery = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .join(",");
export const asMetadata =
  "application/json;g=meta.k8s.io;v=v1;as=PartialObjectMetadataList,application/json";

/** The library's own requests cannot ask for these forms of a list. */
export async function itemsAt<T>(
  transport: Configuration,
  path: string,
  accept: string,
): Promise<T[]> {
  const list = await sendJson<{ items?: T[] | null }>(transport, HttpMethod.GET, path, {
    Accept: accept,
  });
  return list.items ?? [];
}

/** Each kind that can be listed and deleted, in one version. */
export async function deletableKinds(transport: Configuration): Promise<ServedKind[]> {
  const found = new Map<string, ServedKind>();
  for (const root of ["/api", "/apis"]) {
    for (const { metadata, versions = [] } of await itemsAt<Group>(transport, root, asDiscovery)) {
      for (const { version, resources = [] } of versions) {
        const apiVersion = metadata?.name ? `${metadata.name}/${version}` : version;
        for (const { resource, responseKind, verbs } of resources) {
          const key = `${resource}.${metadata?.name}`;
          const isDeletable = verbs.includes("list") && verbs.includes("delete");
          if (!responseKind || !isDeletable || found.has(key)) continue;
          const path = `${root}/${apiVersion}/${resource}`;
          found.set(key, { apiVersion, kind: responseKind.kind, path });
        }
      }
    }
  }
  return [...found.values()];
}
