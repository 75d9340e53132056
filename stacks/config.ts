import * as pulumi from "@pulumi/pulumi";
import { allChecked, RigError } from "../lib/errors.ts";
import { checkMemory, complaints } from "../lib/host/checks.ts";
import { projectRoot } from "../lib/paths.ts";
import { readSettings, refuseIfAny, type Settings, settingsIn } from "../lib/settings/index.ts";
import { presetOf } from "../lib/settings/presets.ts";
import { resolveSlots, type Slots } from "../lib/slots/index.ts";

/** The stack's configuration, checked before any resource is declared. */
export async function readConfig(): Promise<{ settings: Settings; slots: Slots }> {
  try {
    const raw = { ...presetOf(pulumi.getStack()), ...settingsIn(pulumi.runtime.allConfig()) };
    const { settings, problems } = readSettings(raw, projectRoot);
    const tooLarge = pulumi.runtime.isDryRun() ? [] : complaints(checkMemory(settings));
    const [, slots] = await allChecked([
      () => refuseIfAny([...problems, ...tooLarge]),
      () => resolveSlots(settings),
    ] as const);
    for (const warning of slots.warnings) await pulumi.log.warn(warning);
    return { settings, slots };
  } catch (error) {
    // Pulumi shows a RunError without a stack trace.
    throw error instanceof RigError ? new pulumi.RunError(error.message) : error;
  }
}
