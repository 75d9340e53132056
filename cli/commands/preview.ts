import { writeFileSync } from "node:fs";
import { badInput, messageOf } from "../../lib/errors.ts";
import { type Flags, stackName } from "../flags.ts";
import { interruption } from "../interruption.ts";
import { openStack, resolveStack } from "../prepare.ts";
import { savedPreview } from "../pulumi/previews.ts";

export async function preview(flags: Flags): Promise<void> {
  const request = await resolveStack(stackName(flags.stack), flags);
  const { settings, slots } = request;
  for (const warning of slots.warnings) console.log(`Warning: ${warning}`);
  const events = await (await openStack(request)).preview({ settings, slots }, interruption);
  if (typeof flags.save !== "string") return;
  try {
    writeFileSync(flags.save, `${JSON.stringify(savedPreview(events), null, 2)}\n`);
  } catch (error) {
    throw badInput(`--save: cannot write ${flags.save} (${messageOf(error)}). Name another file.`);
  }
}
