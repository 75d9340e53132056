import { writeFileSync } from "node:fs";
import { badInput, messageOf } from "../../lib/errors.ts";
import { type Flags, stackName } from "../flags.ts";
import { interruption } from "../interruption.ts";
import { openStack, plan } from "../prepare.ts";
import { savedPreview } from "../pulumi/previews.ts";

export async function preview(flags: Flags): Promise<void> {
  const stack = await openStack(await plan(stackName(flags.stack), flags));
  const events = await stack.preview(interruption);
  if (typeof flags.save !== "string") return;
  try {
    writeFileSync(flags.save, `${JSON.stringify(savedPreview(events), null, 2)}\n`);
  } catch (error) {
    throw badInput(`--save: cannot write ${flags.save} (${messageOf(error)}). Name another file.`);
  }
}
