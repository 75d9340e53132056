import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { readManifests } from "../lib/kubernetes/manifests.ts";
import { projectRoot } from "../lib/paths.ts";
import { parseSettings } from "../lib/settings/index.ts";
import { resolveProvider } from "../lib/slots/provider.ts";
import { go } from "../lib/toolchain/go.ts";
import { ensureSuite } from "../lib/toolchain/suite.ts";
import { goRoot } from "../lib/toolchain/versions.ts";

/** The release whose specs the shipped expectations name. */
export const mutantSuite = "v1.5.0";

/** Builds that release's suite, and returns its path. */
export async function ensureMutantSuite(): Promise<string> {
  const settings = parseSettings({ coreVersion: mutantSuite }, projectRoot);
  return ensureSuite(settings, (await resolveProvider(settings)).subject);
}

/** Builds the mutants' binary in a folder. Returns it, and the flags that put it under test. */
export async function buildMutants(
  folder: string,
  cancelSignal?: AbortSignal,
): Promise<{ binary: string; flags: string[] }> {
  const binary = join(folder, "mutant-provider");
  await go(["build", "-o", binary, "./cmd/mutant-provider"], { cancelSignal });
  const { crds, rbac } = await resolveProvider(parseSettings({}, projectRoot));
  const manifests = join(folder, "manifests.yaml");
  const forVariants = readManifests(join(goRoot, "cmd", "mutant-provider", "variants-rbac.yaml"));
  writeFileSync(manifests, stringify({ kind: "List", items: [...crds, ...rbac, ...forVariants] }));
  return { binary, flags: [`--provider=${binary}`, `--crds=${manifests}`, `--rbac=${manifests}`] };
}
