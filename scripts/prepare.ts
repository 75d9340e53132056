import type { Subject } from "../lib/description.ts";
import { checkDocker } from "../lib/kind-clusters.ts";
import { projectRoot } from "../lib/paths.ts";
import { hasStage, parseSettings, type Settings } from "../lib/settings.ts";
import { executablesOf, resolveSlots, type Slots } from "../lib/slots/index.ts";
import { buildMissing } from "./build.ts";
import { type Flags, overlay, settingsOf } from "./flags.ts";
import { ConfigFile } from "./pulumi/config-file.ts";
import { installKindPlugins, installPulumi } from "./pulumi/install.ts";
import { Stack } from "./pulumi/stack.ts";
import { OutFolder } from "./report/out.ts";
import { readAgenda } from "./stage/agenda.ts";

/** A stack's settings with the flags applied: checked, and not yet saved. */
export interface Plan {
  name: string;
  flags: Flags;
  settings: Settings;
  slots: Slots;
  subject: Subject;
  out: OutFolder;
}

export async function plan(name: string, flags: Flags): Promise<Plan> {
  const settings = parseSettings(overlay(new ConfigFile(name).read(), flags), projectRoot);
  if (settings.chart && !settings.programs.helm) await buildMissing([{ build: "helm" }]);
  const slots = await resolveSlots(settings);
  return {
    name,
    flags,
    settings,
    slots,
    subject: slots.provider.subject,
    out: new OutFolder(name, settings.out),
  };
}

/** Builds what an update needs and checks what it will test. */
export async function prepareUpdate({ settings, slots, subject, out }: Plan): Promise<void> {
  if (hasStage(settings)) out.check();
  if (settings.runtime === "kind") await checkDocker();
  if (hasStage(settings)) await readAgenda(settings, subject);
  await buildMissing(executablesOf(slots).filter((each) => "build" in each));
}

/** Saves the flags as the stack's configuration, creating the stack if need be. */
export async function openStack({ name, flags, settings, out }: Plan): Promise<Stack> {
  const stack = new Stack(name, await installPulumi(settings.programs));
  if (settings.runtime === "kind") await installKindPlugins(stack.pulumi);
  stack.config.update({ ...settingsOf(flags), out: out.path });
  await stack.create();
  return stack;
}
