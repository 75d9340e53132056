import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../hash.ts";
import { rigCache } from "../paths.ts";
import { ensureCached } from "./cache.ts";
import { go, goEnv } from "./go.ts";
import { isIntact } from "./checksums.ts";
import { writeModuleFor } from "./release-module.ts";
import {
  type ChosenReleases,
  clusterApiCore,
  goRoot,
  minorOf,
  modules,
  pluginVersion,
  type Project,
  releaseOf,
} from "./versions.ts";

interface Recipe {
  package: string;
  /** The Go module that pins it, below `go/`. */
  module?: string;
  /** Folders of our own code that it is made from. */
  sources?: string[];
  /** Variables that the linker sets. */
  stamps?: Record<string, string>;
  isTest?: true;
}

/** A program of a project whose release is a setting. */
interface Released {
  project: Project;
  recipeFor: (version: string) => Recipe;
}

function kubernetesStamps(version: string): Record<string, string> {
  const [major = "", minor = ""] = minorOf(version).split(".");
  return {
    "k8s.io/component-base/version.gitVersion": version,
    "k8s.io/component-base/version.gitMajor": major,
    "k8s.io/component-base/version.gitMinor": minor,
  };
}

function kubernetes(command: string): Released {
  return {
    project: "kubernetes",
    recipeFor: (version) => ({
      package: `k8s.io/kubernetes/cmd/${command}`,
      stamps: kubernetesStamps(version),
    }),
  };
}

function own(command: string, ...internal: string[]): Recipe {
  const sources = [`cmd/${command}`, ...internal.map((name) => `internal/${name}`)];
  return { package: `./cmd/${command}`, sources };
}

/** What a run on the process runtime needs. `make setup` builds these. */
const everyday = {
  etcd: { package: "go.etcd.io/etcd/server/v3" },
  "kube-apiserver": kubernetes("kube-apiserver"),
  "kube-controller-manager": kubernetes("kube-controller-manager"),
  "kube-scheduler": kubernetes("kube-scheduler"),
  "cluster-api": {
    project: "clusterApi",
    recipeFor: (version) => ({
      package: join(modules.clusterApi.path, clusterApiCore(version)),
      stamps: { "sigs.k8s.io/cluster-api/version.gitVersion": version },
    }),
  },
  "hollow-kubelet": {
    ...own("hollow-kubelet", "hollow"),
    stamps: kubernetesStamps(modules.kubernetes.version),
  },
  "kubemark-controller": own("kubemark-controller", "kubemark"),
  "reference-provider": own("reference-provider", "provider"),
  "regression-suite": { package: `${modules.karpenter.path}/test/suites/regression`, isTest: true },
  "pulumi-resource-kubernetes": {
    package: "./cmd/pulumi-resource-kubernetes",
    sources: ["cmd/pulumi-resource-kubernetes", "plugin-sdk"],
    stamps: {
      "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version.Version":
        pluginVersion("kubernetes"),
    },
  },
  pulumi: {
    package: `${modules.pulumi.path}/cmd/pulumi`,
    stamps: { "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version": modules.pulumi.version },
  },
  "pulumi-language-nodejs": {
    package: "github.com/pulumi/pulumi/sdk/v3/nodejs/cmd/pulumi-language-nodejs",
    module: "language-host",
  },
} satisfies Record<string, Recipe | Released>;

/** Built when first asked for: by the kind runtime, a Helm chart, the node image or the benchmark. */
const occasional = {
  kind: { package: "sigs.k8s.io/kind" },
  relay: own("relay"),
  helm: { package: "helm.sh/helm/v3/cmd/helm" },
  kubelet: kubernetes("kubelet"),
  kubeadm: kubernetes("kubeadm"),
  kubectl: kubernetes("kubectl"),
  "kube-proxy": kubernetes("kube-proxy"),
  "stock-kubemark": kubernetes("kubemark"),
} satisfies Record<string, Recipe | Released>;

const recipes = { ...everyday, ...occasional };

export type ProgramName = keyof typeof recipes;
export const programNames = Object.keys(recipes) as ProgramName[];
export const everydayPrograms = Object.keys(everyday) as ProgramName[];
/** A Pulumi of the user's takes the place of these. */
export const pulumiPrograms: ProgramName[] = ["pulumi", "pulumi-language-nodejs"];

/** One build of a program. */
export interface Build {
  build: ProgramName;
  /** The default is this machine's. */
  os?: string;
  /** Of its project, if that is not the pinned one. */
  release?: string;
}

/** The build that goes with the chosen releases. */
export function buildOf(name: ProgramName, chosen: ChosenReleases): Omit<Build, "os"> {
  const recipe: Recipe | Released = recipes[name];
  if (!("project" in recipe)) return { build: name };
  const release = releaseOf(recipe.project, chosen);
  return { build: name, ...(release !== modules[recipe.project].version && { release }) };
}

function recipeOf({ build, release }: Build): Recipe {
  const recipe: Recipe | Released = recipes[build];
  if (!("project" in recipe)) return recipe;
  return recipe.recipeFor(release ?? modules[recipe.project].version);
}

function asBuild(program: ProgramName | Build): Build & { os: string } {
  const build = typeof program === "string" ? { build: program } : program;
  return { ...build, os: build.os ?? goEnv.GOOS };
}

/** Where the program is, or will be once built. The path changes with anything that it is made from. */
export function programPath(program: ProgramName | Build): string {
  const { build: name, os, release } = asBuild(program);
  const recipe = recipeOf({ build: name, release });
  const pins = release ? [] : ["go.mod", "go.sum"].map((file) => join(recipe.module ?? "", file));
  const sources = (recipe.sources ?? []).flatMap((folder) =>
    readdirSync(join(goRoot, folder), { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".go") && !file.endsWith("_test.go"))
      .sort()
      .map((file) => join(folder, file)),
  );
  const contents = [...pins, ...sources].flatMap((file) => [
    file,
    readFileSync(join(goRoot, file)),
  ]);
  const key = sha256(JSON.stringify([recipe, { ...goEnv, GOOS: os }]), ...contents).slice(0, 16);
  return join(rigCache(), "programs", [name, release, key].filter(Boolean).join("-"), name);
}

export function isBuilt(program: ProgramName | Build): boolean {
  return isIntact(dirname(programPath(program)));
}

/** Builds the program unless the cache has it, and returns its path. */
export async function ensureProgram(
  program: ProgramName | Build,
  signal?: AbortSignal,
): Promise<string> {
  const { build: name, os, release } = asBuild(program);
  const recipe = recipeOf({ build: name, release });
  const path = programPath(program);
  const stamps = Object.entries(recipe.stamps ?? {}).map(([key, value]) => `-X ${key}=${value}`);
  const build = async (draft: string): Promise<void> => {
    const verb = recipe.isTest ? ["test", "-c", "-vet=off"] : ["build"];
    const flags = ["-ldflags", ["-s", "-w", ...stamps].join(" "), "-o", join(draft, name)];
    // If the build is killed, Go's own temporary files go with the draft.
    const options = { env: { GOOS: os, GOTMPDIR: draft }, cancelSignal: signal };
    const compile = (cwd: string, ...more: string[]): Promise<string> =>
      go([...verb, ...more, ...flags, recipe.package], { ...options, cwd });
    if (!release) return void (await compile(join(goRoot, recipe.module ?? "")));
    const module = join(draft, "module");
    mkdirSync(module);
    await writeModuleFor((recipes[name] as Released).project, release, module);
    await compile(module, "-mod=mod");
    rmSync(module, { recursive: true });
  };
  await ensureCached(dirname(path), build, signal);
  return path;
}
