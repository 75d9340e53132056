import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import semver from "semver";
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

/** What a setting can choose a release of. */
export type Project = "kubernetes" | "clusterApi";

/** One for each minor version that a stack can run. It stands in where a setting names no patch. */
export const supportedReleases: Record<Project, string[]> = {
  kubernetes: ["v1.34.3", modules.kubernetes.version, "v1.36.3"],
  clusterApi: ["v1.12.8", modules.clusterApi.version, "v1.14.2"],
};

export type ChosenReleases = Partial<Record<`${Project}Version`, string>>;

export function releaseOf(project: Project, chosen: ChosenReleases): string {
  return chosen[`${project}Version`] ?? modules[project].version;
}

/** Such as 1.35. */
export function minorOf(version: string): string {
  return version.replace(/^v/, "").split(".", 2).join(".");
}

/** The folder of Cluster API's source that has its controller's `main` and `config`. */
export function clusterApiCore(version: string): string {
  return semver.satisfies(version, ">=1.14") ? "core" : "";
}

/** kind publishes few patches of each minor version. These came with kind v0.31.0 and v0.32.0. */
export const publishedNodeImages: Record<string, string> = {
  "1.34":
    "docker.io/kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48",
  "1.35":
    "docker.io/kindest/node:v1.35.0@sha256:452d707d4862f52530247495d180205e029056831160e22870e37e3f6c1ac31f",
  "1.36":
    "docker.io/kindest/node:v1.36.1@sha256:3489c7674813ba5d8b1a9977baea8a6e553784dab7b84759d1014dbd78f7ebd5",
};

/** A Pulumi plugin goes by the version of its SDK, which `package.json` pins. */
export function pluginVersion(name: "kubernetes" | "command" | "docker"): string {
  const sdk = createRequire(import.meta.url)(`@pulumi/${name}/package.json`) as { version: string };
  return sdk.version;
}
