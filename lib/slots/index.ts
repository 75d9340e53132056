import { allChecked } from "../errors.ts";
import { refuseIfAny, type Settings } from "../settings/index.ts";
import { overlayWarnings } from "../settings/overlay-warnings.ts";
import { missingValues, type ProviderEnv } from "../settings/provider-env.ts";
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
  /** Absent in a stack of an earlier release. */
  providerEnv?: ProviderEnv;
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
    () => refuseIfAny(missingValues(settings.providerEnv)),
  ] as const);
  return {
    runtime,
    clusterApi: {
      executable: clusterApi,
      config: await clusterApiConfig(settings.clusterApiVersion),
      // The rig's own controllers read no other.
      currentVersionOnly:
        !settings.serveV1beta1 ||
        (settings.until !== "platform" &&
          !(
            settings.provider ??
            settings.upgradeFrom ??
            settings.kubemark ??
            settings.kubemarkManifest
          )),
    },
    kubemark,
    provider,
    providerEnv: settings.providerEnv,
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
