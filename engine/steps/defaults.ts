import { badInput } from "../../lib/errors.ts";
import { type Manifest, readManifests } from "../../lib/kubernetes/manifests.ts";
import type { Settings } from "../../lib/settings/index.ts";

/** The NodeClass and NodePool that the user gave for the tests to start from. */
export type SuiteDefaults = Partial<Record<"nodeClass" | "nodePool", Manifest>>;

export function readSuiteDefaults(settings: Settings): SuiteDefaults {
  return {
    nodeClass: theOne("NodeClass", "defaultNodeclass", settings.defaultNodeclass),
    nodePool: theOne("NodePool", "defaultNodepool", settings.defaultNodepool),
  };
}

function theOne(suffix: string, setting: string, path: string | undefined): Manifest | undefined {
  if (!path) return undefined;
  const objects = readManifests(path);
  const [only, ...more] = objects.filter(({ kind }) => kind.endsWith(suffix));
  if (only && more.length === 0) return withoutServerFields(only);
  const kinds = objects.map(({ kind }) => kind).join(", ") || "none";
  throw badInput(
    `${setting}: ${path} needs exactly one object whose kind ends in ${suffix}, in that letter case. Its kinds are: ${kinds}.`,
  );
}

/** The object may have been saved with `kubectl get -o yaml`. */
function withoutServerFields({ apiVersion, kind, metadata, spec }: Manifest): Manifest {
  const { name, labels } = metadata;
  const own = Object.entries(metadata.annotations ?? {}).filter(
    ([key]) => !/^kubectl\.kubernetes\.io\/|-hash(-version)?$/.test(key),
  );
  const annotations = own.length > 0 ? Object.fromEntries(own) : undefined;
  return { apiVersion, kind, metadata: { name, labels, annotations }, spec };
}
