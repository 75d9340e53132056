import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { RigError } from "../errors.ts";
import { projectRoot } from "../paths.ts";

export const goRoot = join(projectRoot, "go");

export interface GoModule {
  path: string;
  version: string;
}

const goMod = readFileSync(join(goRoot, "go.mod"), "utf8");

function pinned(path: string): GoModule {
  const words = goMod.split("\n").map((line) => line.trim().split(/\s+/));
  const version = words.find(([name, next]) => name === path && next?.startsWith("v"))?.[1];
  if (!version) throw new RigError(`go/go.mod does not pin ${path}.`);
  return { path, version };
}

/** The table of versions is `go/go.mod`; this reads it. */
export const modules = {
  kubernetes: pinned("k8s.io/kubernetes"),
  clusterApi: pinned("sigs.k8s.io/cluster-api"),
  karpenter: pinned("sigs.k8s.io/karpenter"),
  pulumi: pinned("github.com/pulumi/pulumi/pkg/v3"),
};

/** The plugin's Go module has no release tags, so it goes by the version of its SDK. */
export const kubernetesPluginVersion = (
  createRequire(import.meta.url)("@pulumi/kubernetes/package.json") as { version: string }
).version;
