import { allChecked, RigError } from "../lib/errors.ts";
import { checkDisk, checkMemory, complaints, diskNeeded } from "../lib/host/checks.ts";
import { checkDocker } from "../lib/host/kind-clusters.ts";
import { projectRoot, rigHome } from "../lib/paths.ts";
import { hasStage, readSettings, refuseIfAny, type Settings } from "../lib/settings/index.ts";
import { executablesOf, resolveSlots, type Slots } from "../lib/slots/index.ts";
import type { Subject } from "../lib/stack/description.ts";
import { isBuilt } from "../lib/toolchain/programs.ts";
import { buildMissing } from "./build.ts";
import { type Flags, overlay, settingsOf } from "./flags.ts";
import { ConfigFile } from "./pulumi/config-file.ts";
import { installKindPlugins, installPulumi } from "./pulumi/install.ts";
import { Stack } from "./pulumi/stack.ts";
import { OutFolder } from "./report/out.ts";
import { checkTestFiles, readAgenda } from "./stage/agenda.ts";

/** A stack's settings with the flags applied: checked, and not yet saved. */
export interface Plan {
  name: string;
  flags: Flags;
  settings: Settings;
  slots: Slots;
  subject: Subject;
  out: OutFolder;
}

/** `willRun` adds what only matters on the machine that runs the stack. */
export async function plan(name: string, flags: Flags, willRun = false): Promise<Plan> {
  const raw = overlay(new ConfigFile(name).read(), flags);
  const { settings, problems } = readSettings(raw, projectRoot);
  // A mistake should not wait for a build.
  const mustBuild = settings.chart && !settings.programs.helm && !isBuilt("helm");
  if (mustBuild) refuseIfAny(problems);
  if (mustBuild) await buildMissing([{ build: "helm" }]);
  const [, slots] = await allChecked([
    () => refuseIfAny([...problems, ...(willRun ? complaints(checkMemory(settings)) : [])]),
    () => resolveSlots(settings),
    () => willRun && hasStage(settings) && checkTestFiles(settings),
  ] as const);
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
  const [isFull] = complaints(checkDisk(rigHome(), diskNeeded.stack, "RIG_HOME"));
  if (isFull) throw new RigError(isFull);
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
