import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../hash.ts";
import { rigCache } from "../paths.ts";
import { ensureCached } from "./cache.ts";
import { go, goEnv } from "./go.ts";
import { isIntact } from "./checksums.ts";
import { goRoot, modules, pluginVersion } from "./versions.ts";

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

const [major = "", minor = ""] = modules.kubernetes.version.slice(1).split(".");
const kubernetesStamps = {
  "k8s.io/component-base/version.gitVersion": modules.kubernetes.version,
  "k8s.io/component-base/version.gitMajor": major,
  "k8s.io/component-base/version.gitMinor": minor,
};

function kubernetes(command: string): Recipe {
  return { package: `k8s.io/kubernetes/cmd/${command}`, stamps: kubernetesStamps };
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
    package: modules.clusterApi.path,
    stamps: { "sigs.k8s.io/cluster-api/version.gitVersion": modules.clusterApi.version },
  },
  "hollow-kubelet": { ...own("hollow-kubelet", "hollow"), stamps: kubernetesStamps },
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
} satisfies Record<string, Recipe>;

/** Built when first asked for: by the kind runtime, a Helm chart, the node image or the benchmark. */
const occasional = {
  kind: { package: "sigs.k8s.io/kind" },
  helm: { package: "helm.sh/helm/v3/cmd/helm" },
  kubelet: kubernetes("kubelet"),
  kubeadm: kubernetes("kubeadm"),
  kubectl: kubernetes("kubectl"),
  "kube-proxy": kubernetes("kube-proxy"),
  "stock-kubemark": kubernetes("kubemark"),
} satisfies Record<string, Recipe>;

const recipes = { ...everyday, ...occasional };

export type ProgramName = keyof typeof recipes;
export const programNames = Object.keys(recipes) as ProgramName[];
export const everydayPrograms = Object.keys(everyday) as ProgramName[];
/** A Pulumi of the user's takes the place of these. */
export const pulumiPrograms: ProgramName[] = ["pulumi", "pulumi-language-nodejs"];

/** Where the program is, or will be once built. The path changes with anything that it is made from. */
export function programPath(name: ProgramName, os: string = goEnv.GOOS): string {
  const recipe: Recipe = recipes[name];
  const pins = ["go.mod", "go.sum"].map((file) => join(recipe.module ?? "", file));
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
  return join(rigCache(), "programs", `${name}-${key}`, name);
}

export function isBuilt(name: ProgramName, os?: string): boolean {
  return isIntact(dirname(programPath(name, os)));
}

/** Builds the program unless the cache has it, and returns its path. */
export async function ensureProgram(
  name: ProgramName,
  signal?: AbortSignal,
  os: string = goEnv.GOOS,
): Promise<string> {
  const recipe: Recipe = recipes[name];
  const path = programPath(name, os);
  const stamps = Object.entries(recipe.stamps ?? {}).map(([key, value]) => `-X ${key}=${value}`);
  const build = async (draft: string): Promise<void> => {
    const verb = recipe.isTest ? ["test", "-c", "-vet=off"] : ["build"];
    const flags = ["-ldflags", ["-s", "-w", ...stamps].join(" "), "-o", join(draft, name)];
    const cwd = join(goRoot, recipe.module ?? "");
    // If the build is killed, Go's own temporary files go with the draft.
    const env = { GOOS: os, GOTMPDIR: draft };
    await go([...verb, ...flags, recipe.package], { cwd, env, cancelSignal: signal });
  };
  await ensureCached(dirname(path), build, signal);
  return path;
}
