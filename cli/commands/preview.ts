import { readTestFiles, select } from "../../engine/run/selection.ts";
import { badInput, messageOf } from "../../lib/errors.ts";
import { replaceUserFile } from "../../lib/host/files.ts";
import { hasStage } from "../../lib/settings/index.ts";
import { ConsoleOutput } from "../console.ts";
import { type Flags, stackName } from "../flags.ts";
import { interruption } from "../interruption.ts";
import { openStack, resolveStack } from "../prepare.ts";
import { savedPreview } from "../pulumi/previews.ts";

export async function preview(flags: Flags): Promise<void> {
  const request = await resolveStack(stackName(flags.stack), flags);
  const { settings, slots } = request;
  for (const warning of slots.warnings) console.log(`Warning: ${warning}`);
  // Only these settings can be wrong in a way that takes the compiled suite to see.
  const needsSuite =
    settings.focus ??
    settings.skip ??
    settings.expect ??
    settings.shard ??
    settings.against ??
    settings.upgradeFrom;
  if (hasStage(settings))
    await (needsSuite
      ? select(settings, slots.provider.subject, new ConsoleOutput(), interruption)
      : readTestFiles(settings));
  const events = await (await openStack(request)).preview({ settings, slots }, interruption);
  if (typeof flags.save !== "string") return;
  try {
    replaceUserFile(flags.save, `${JSON.stringify(savedPreview(events), null, 2)}\n`);
  } catch (error) {
    throw badInput(`--save: cannot write ${flags.save} (${messageOf(error)}). Name another file.`);
  }
}
