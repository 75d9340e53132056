import { allChecked } from "../errors.ts";
import type { Settings } from "../settings/index.ts";
import { overlayWarnings } from "../settings/overlay-warnings.ts";
import { suiteCrds } from "../toolchain/suite.ts";
import { clusterApiConfig, coreCrds } from "../toolchain/upstream.ts";
import { type Executable, executable } from "./executable.ts";
import { type KubemarkSlot, resolveKubemark } from "./kubemark.ts";
import { type ProviderSlot, resolveProvider } from "./provider.ts";
import { resolveRuntime, type RuntimeSlot } from "./runtime.ts";

/** The programs and manifests that the settings stand for. */
export interface Slots {
  runtime: RuntimeSlot;
  clusterApi: { executable: Executable; config: string; currentVersionOnly: boolean };
  kubemark: KubemarkSlot;
  provider: ProviderSlot;
  /** Folders of core's CRDs: the suite's release, then the pinned one. */
  coreCrds: string[];
  warnings: string[];
}

/** Reads and checks everything that the settings name. It starts nothing. */
export async function resolveSlots(settings: Settings): Promise<Slots> {
  const [runtime, provider, kubemark, clusterApi] = await allChecked([
    () => resolveRuntime(settings),
    () => resolveProvider(settings),
    () => resolveKubemark(settings),
    () => executable("cluster-api", settings),
  ] as const);
  return {
    runtime,
    clusterApi: {
      executable: clusterApi,
      config: await clusterApiConfig(),
      // The rig's own controllers read no other.
      currentVersionOnly:
        settings.until !== "platform" &&
        !(settings.provider ?? settings.kubemark ?? settings.kubemarkManifest),
    },
    kubemark,
    provider,
    coreCrds: [await suiteCrds(settings, provider.subject), await coreCrds()],
    warnings: [
      ...provider.subject.warnings,
      ...kubemark.warnings,
      ...overlayWarnings(settings, provider.subject),
    ],
  };
}

/** Every program that the stack runs. */
export function executablesOf({ runtime, clusterApi, kubemark, provider }: Slots): Executable[] {
  const controllers = [clusterApi, kubemark, provider].flatMap((slot) => slot.executable ?? []);
  return [...Object.values<Executable>(runtime.programs), ...controllers];
}
