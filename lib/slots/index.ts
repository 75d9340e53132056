import type { Settings } from "../settings.ts";
import { suiteCrds } from "../toolchain/suite.ts";
import { programNames } from "../toolchain/programs.ts";
import { clusterApiConfig, coreCrds } from "../toolchain/upstream.ts";
import { type Executable, executable } from "./executable.ts";
import { type KubemarkSlot, resolveKubemark } from "./kubemark.ts";
import { type ProviderSlot, resolveProvider } from "./provider.ts";

/** The programs and manifests that the settings stand for. */
export interface Slots {
  clusterApi: { executable: Executable; config: string };
  kubemark: KubemarkSlot;
  provider: ProviderSlot;
  /** Folders of core's CRDs: the suite's release, then the pinned one. */
  coreCrds: string[];
  warnings: string[];
}

/** Reads and checks everything that the settings name. It compiles nothing and starts nothing. */
export async function resolveSlots(settings: Settings): Promise<Slots> {
  await Promise.all(
    programNames
      .filter((name) => settings.programs[name])
      .map((name) => executable(name, settings)),
  );
  const [provider, kubemark] = await Promise.all([
    resolveProvider(settings),
    resolveKubemark(settings),
  ]);
  return {
    clusterApi: {
      executable: await executable("cluster-api", settings),
      config: await clusterApiConfig(),
    },
    kubemark,
    provider,
    coreCrds: [await suiteCrds(settings, provider.subject), await coreCrds()],
    warnings: [...provider.subject.warnings, ...kubemark.warnings],
  };
}
