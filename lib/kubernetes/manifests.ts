import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { badInput } from "../errors.ts";
import { parseYaml, readUserFile } from "../settings/user-files.ts";

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
  [field: string]: unknown;
}

export const maxManifestMiB = 4;

const manifestSchema = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string() }),
});

/** The Kubernetes objects in a YAML file, or in each YAML file of a folder. */
export function readManifests(path: string): Manifest[] {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat) throw badInput(`${path} does not exist. Name a YAML file or a folder of them.`);
  if (stat.isDirectory()) {
    return readdirSync(path)
      .filter((file) => /^[^.].*\.ya?ml$/i.test(file))
      .sort()
      .flatMap((file) => readManifests(join(path, file)));
  }
  return parseManifests(readUserFile(path, maxManifestMiB), path);
}

/** The Kubernetes objects in a YAML text. Messages name it as `origin`. */
export function parseManifests(text: string, origin: string): Manifest[] {
  return parseYaml(text, origin).flatMap((value, index) =>
    objectsIn(value, `${origin}, document ${index + 1}`),
  );
}

function objectsIn(value: unknown, where: string): Manifest[] {
  if (value === null) return [];
  const list = z.object({ kind: z.literal("List"), items: z.array(z.unknown()) }).safeParse(value);
  if (list.success) return list.data.items.flatMap((item) => objectsIn(item, where));
  const object = manifestSchema.safeParse(value);
  if (object.success) return [object.data];
  throw badInput(
    `${where} is not a Kubernetes object: it needs apiVersion, kind and metadata.name. ` +
      "If it is a Helm template, render it first with `helm template`.",
  );
}

export function ofKind(manifests: Manifest[], ...kinds: string[]): Manifest[] {
  return manifests.filter(({ kind }) => kinds.includes(kind));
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
