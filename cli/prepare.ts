import { readTestFiles, select, type Selection } from "../engine/run/selection.ts";
import { allChecked, RigError } from "../lib/errors.ts";
import { checkDisk, checkEngine, checkMemory, complaints, diskNeeded } from "../lib/host/checks.ts";
import { OutFolder } from "../lib/out-folder.ts";
import { projectRoot, rigHome, StackFolder } from "../lib/paths.ts";
import { hasStage, type RawSettings, readSettings, refuseIfAny } from "../lib/settings/index.ts";
import { mayBeSecret } from "../lib/settings/provider-env.ts";
import { executablesOf, resolveSlots } from "../lib/slots/index.ts";
import { chartOf } from "../lib/slots/provider.ts";
import type { ResolvedStack } from "../lib/stack/resolved.ts";
import { takeBundle } from "../lib/toolchain/bundle.ts";
import { isBuilt } from "../lib/toolchain/programs.ts";
import { buildMissing } from "./build.ts";
import type { ConsoleOutput } from "./console.ts";
import { type Flags, overlay, settingsOf } from "./flags.ts";
import { interruption } from "./interruption.ts";
import { StackState } from "./pulumi/backend.ts";
import { ConfigFile } from "./pulumi/config-file.ts";
import { installKindPlugins, installPulumi } from "./pulumi/install.ts";
import { Stack } from "./pulumi/stack.ts";
import { promiseReport } from "./supervisor/reporting.ts";

/** A stack's settings with the flags applied: checked and resolved, and not yet saved. */
export interface StackRequest extends ResolvedStack {
  name: string;
  flags: Flags;
  out: OutFolder;
}

async function storedSettings(name: string): Promise<RawSettings> {
  const config = new ConfigFile(name);
  const stored = config.read();
  if (!config.hasEncryptedEnv()) return stored;
  const { programs } = readSettings(stored, projectRoot).settings;
  const stack = new Stack(name, await installPulumi(programs));
  return { ...stored, providerEnv: await stack.getSecret("providerEnv") };
}

/** `willRun` adds the checks that only matter on the machine that runs the stack. */
export async function resolveStack(
  name: string,
  flags: Flags,
  willRun = false,
): Promise<StackRequest> {
  const raw = overlay(await storedSettings(name), flags);
  const byDefault = { out: new OutFolder(name, undefined).path };
  const { settings, problems } = readSettings({ ...byDefault, ...raw }, projectRoot);
  // A mistake should not wait for a download or a build.
  if (problems.length === 0) await takeBundle(interruption);
  const mustBuild = chartOf(settings) && !settings.programs.helm && !isBuilt("helm");
  if (mustBuild) refuseIfAny(problems);
  if (mustBuild) await buildMissing([{ build: "helm" }]);
  const out = new OutFolder(name, settings.out);
  const resolving = resolveSlots(settings);
  const readTests = async (): Promise<void> => {
    // A scenario may end the process as it loads, and the report of that names the provider.
    const subject = (await resolving.catch(() => undefined))?.provider.subject;
    promiseReport(out.path, { stack: name, folder: StackFolder.of(name).path, settings, subject });
    await readTestFiles(settings);
  };
  const [, slots] = await allChecked([
    () => refuseIfAny([...problems, ...(willRun ? complaints(checkMemory(settings)) : [])]),
    () => resolving,
    () => willRun && hasStage(settings) && readTests(),
  ] as const);
  return { name, flags, settings, slots, out };
}

/** Makes every check that may refuse an update, and selects its tests, if it has any. */
export async function checkBeforeUpdate(
  { name, settings, slots, out }: StackRequest,
  output: ConsoleOutput,
): Promise<Selection | undefined> {
  await new StackState(name).claim();
  const [isFull] = complaints(checkDisk(rigHome(), diskNeeded.stack, "RIG_HOME"));
  if (isFull) throw new RigError(isFull, "host");
  const [isUnfit] = settings.runtime === "kind" ? complaints(await checkEngine(settings)) : [];
  if (isUnfit) throw new RigError(isUnfit, "host");
  for (const warning of slots.warnings) output.notice(`Warning: ${warning}`);
  if (!hasStage(settings)) return undefined;
  out.check();
  return select(settings, slots.provider.subject, output, interruption);
}

export function buildPrograms({ slots }: ResolvedStack): Promise<void> {
  return buildMissing(executablesOf(slots).filter((each) => "build" in each));
}

/** Saves the flags as the stack's configuration, creating the stack if need be. */
export async function openStack({ name, flags, settings, out }: StackRequest): Promise<Stack> {
  const stack = new Stack(name, await installPulumi(settings.programs));
  if (settings.runtime === "kind") await installKindPlugins(stack.pulumi);
  const { providerEnv: isEnvGiven, ...given } = settingsOf(flags);
  const { providerEnv } = settings;
  const isSecret = Boolean(isEnvGiven) && Object.values(providerEnv).some(mayBeSecret);
  stack.config.update({
    ...given,
    ...(Boolean(isEnvGiven) && !isSecret && { providerEnv }),
    out: out.path,
  });
  await stack.create();
  if (isSecret) await stack.setSecret("providerEnv", JSON.stringify(providerEnv));
  return stack;
}
