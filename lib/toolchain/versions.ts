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

/** Published with kind v0.31.0. The pinned kind's own default has a newer Kubernetes than the rig's. */
export const publishedNodeImage =
  "docker.io/kindest/node:v1.35.0@sha256:452d707d4862f52530247495d180205e029056831160e22870e37e3f6c1ac31f";

/** A Pulumi plugin goes by the version of its SDK, which `package.json` pins. */
export function pluginVersion(name: "kubernetes" | "command" | "docker"): string {
  const sdk = createRequire(import.meta.url)(`@pulumi/${name}/package.json`) as { version: string };
  return sdk.version;
}
