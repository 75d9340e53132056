import { type Flags, stackName } from "../flags.ts";
import { interruption } from "../interruption.ts";
import { openStack, plan } from "../prepare.ts";

export async function preview(flags: Flags): Promise<void> {
  const stack = await openStack(await plan(stackName(flags.stack), flags));
  await stack.preview(interruption);
}
