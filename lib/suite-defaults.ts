import { badInput } from "./errors.ts";
import { type Manifest, readManifests } from "./manifests.ts";
import type { Settings } from "./settings.ts";

/** The NodeClass and NodePool that the user gave for core's specs to start from. */
export function readSuiteDefaults(
  settings: Settings,
): Partial<Record<"nodeClass" | "nodePool", Manifest>> {
  return {
    nodeClass: theOne("NodeClass", "defaultNodeclass", settings.defaultNodeclass),
    nodePool: theOne("NodePool", "defaultNodepool", settings.defaultNodepool),
  };
}

function theOne(suffix: string, setting: string, path: string | undefined): Manifest | undefined {
  if (!path) return undefined;
  const [only, ...more] = readManifests(path).filter(({ kind }) => kind.endsWith(suffix));
  if (only && more.length === 0) return only;
  throw badInput(
    `${setting}: ${path} has ${only ? more.length + 1 : "no"} objects whose kind ends in ${suffix}. It needs exactly one.`,
  );
}
