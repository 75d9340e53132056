import { selectSpecs } from "../lib/core-specs.ts";
import type { Subject } from "../lib/description.ts";
import { checkDocker } from "../lib/kind-clusters.ts";
import { projectRoot } from "../lib/paths.ts";
import { parseSettings, type Settings } from "../lib/settings.ts";
import { executablesOf, resolveSlots, type Slots } from "../lib/slots/index.ts";
import { ensureSuite, suiteVersion } from "../lib/toolchain/suite.ts";
import { type Flags, overlay, settingsOf } from "./flags.ts";
import { interruption } from "./interruption.ts";
import { ConfigFile } from "./pulumi/config-file.ts";
import { installKindPlugins, installPulumi } from "./pulumi/install.ts";
import { Stack } from "./pulumi/stack.ts";
import { OutFolder } from "./report/out.ts";
import { buildMissing } from "./build.ts";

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

/** Refuses a selection of specs that matches nothing, which takes the suite itself. */
export async function checkSelection(settings: Settings, subject: Subject): Promise<void> {
  if (!settings.tests.includes("core")) return;
  const source = settings.coreDir ?? suiteVersion(settings, subject);
  const notice = setTimeout(
    () => console.error(`Compiling core's ${settings.suite} suite from ${source}`),
    3000,
  );
  const suite = await ensureSuite(settings, subject, interruption).finally(() =>
    clearTimeout(notice),
  );
  await selectSpecs(suite, settings);
}

/** Builds what an update needs and checks what it will test. */
export async function prepareUpdate({ settings, slots, subject, out }: Plan): Promise<void> {
  if (settings.until === "tests") out.check();
  if (settings.runtime === "kind") await checkDocker();
  await buildMissing(executablesOf(slots).filter((each) => "build" in each));
  if (settings.until === "tests") await checkSelection(settings, subject);
}

/** Saves the flags as the stack's configuration, creating the stack if need be. */
export async function openStack({ name, flags, settings, out }: Plan): Promise<Stack> {
  const stack = new Stack(name, await installPulumi(settings.programs));
  if (settings.runtime === "kind") await installKindPlugins(stack.pulumi);
  stack.config.update({ ...settingsOf(flags), out: out.path });
  await stack.create();
  return stack;
}
