import { copyFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { badInput, messageOf } from "../errors.ts";
import { contentHash, sha256 } from "../hash.ts";
import { filesBelow } from "../host/files.ts";
import { maxManifestMiB } from "../kubernetes/manifests.ts";
import { rigCache } from "../paths.ts";
import { ensureCached } from "./cache.ts";
import { download } from "./download.ts";
import { go } from "./go.ts";
import { clusterApiCore, type GoModule, modules } from "./versions.ts";

const yamlFile = /\.ya?ml$/i;

/** Downloads a module's source, compiling nothing, and returns its folder. */
export async function moduleSource({ path, version }: GoModule): Promise<string> {
  const isPinned = Object.values(modules).some(
    (pin) => pin.path === path && pin.version === version,
  );
  try {
    // Any other release is fetched from outside our module, so that go.sum stays as it is.
    const json = await go(
      ["mod", "download", "-json", `${path}@${version}`],
      isPinned ? {} : { cwd: "/" },
    );
    return (JSON.parse(json) as { Dir: string }).Dir;
  } catch (error) {
    if (isPinned) throw error;
    const remedies = {
      [modules.karpenter.path]: "--core-version, or a checkout with KARPENTER_CORE_DIR",
      [modules.kubernetes.path]: "--kubernetes-version",
      [modules.clusterApi.path]: "--cluster-api-version",
    };
    throw badInput(
      `Could not download ${path} ${version}. If the network is in order, name a published ` +
        `release with ${remedies[path]}.\n${messageOf(error)}`,
    );
  }
}

export function manifestFolderOf({ path, version }: GoModule): string {
  return join(rigCache(), "manifests", `${path}@${version}`);
}

/** A copy of the YAML in one folder of a module, so that a warm cache needs no module cache. */
async function manifestsOf(module: GoModule, folder: string): Promise<string> {
  const cached = manifestFolderOf(module);
  await ensureCached(cached, async (draft) =>
    copyYaml(join(await moduleSource(module), folder), draft),
  );
  return cached;
}

/** A copy of the YAML in a folder of the user's, which later edits do not reach. */
export async function snapshotOf(folder: string): Promise<string> {
  const hash = contentHash(folder, yamlFile);
  if (!hash) throw badInput(`${folder} does not exist. Name a checkout of Karpenter core.`);
  const cached = join(rigCache(), "manifests", hash.slice(0, 16));
  await ensureCached(cached, (draft) => copyYaml(folder, draft));
  return cached;
}

function copyYaml(source: string, target: string): void {
  for (const file of filesBelow(source).filter((each) => yamlFile.test(each))) {
    mkdirSync(dirname(join(target, file)), { recursive: true });
    copyFileSync(join(source, file), join(target, file));
  }
}

/** The path of a file that a setting names by its path or, to be fetched once, by its URL. */
export async function downloaded(setting: string, source: string): Promise<string> {
  if (!isUrl(source)) return source;
  const cached = join(rigCache(), "downloads", sha256(source).slice(0, 16));
  await ensureCached(cached, async (draft) => {
    try {
      await download(
        source,
        join(draft, "manifest.yaml"),
        maxManifestMiB,
        AbortSignal.timeout(60_000),
      );
    } catch (error) {
      throw badInput(
        `${setting}: cannot download ${source} (${messageOf(error)}). Fetch it yourself, and give its path.`,
      );
    }
  });
  return join(cached, "manifest.yaml");
}

export function isUrl(text: string): boolean {
  return /^https?:\/\//i.test(text);
}

/** Cluster API's `config` folder. */
export function clusterApiConfig(version: string = modules.clusterApi.version): Promise<string> {
  const { path } = modules.clusterApi;
  return manifestsOf({ path, version }, join(clusterApiCore(version), "config"));
}

/** The CRDs of a release of Karpenter core. */
export function coreCrds(version: string = modules.karpenter.version): Promise<string> {
  return manifestsOf({ path: modules.karpenter.path, version }, "pkg/apis/crds");
}
