import { existsSync } from "node:fs";
import { projectRoot, StackFolder } from "../../lib/paths.ts";
import { parseSettings } from "../../lib/settings.ts";
import { type Flags, stackName } from "../flags.ts";
import { StackState } from "../pulumi/backend.ts";
import { ConfigFile } from "../pulumi/config-file.ts";
import { installPulumi } from "../pulumi/install.ts";
import { Stack } from "../pulumi/stack.ts";

export async function destroy(flags: Flags): Promise<void> {
  const name = stackName(flags.stack);
  if (!new StackState(name).exists() && !existsSync(StackFolder.of(name).path)) {
    console.log(`There is no stack ${name}.`);
    return;
  }
  // Only `programs` matters here, and a mistake in another setting must not keep a stack alive.
  const { programs } = parseSettings(
    { programs: new ConfigFile(name).read().programs },
    projectRoot,
  );
  const stack = new Stack(name, await installPulumi(programs));
  await stack.destroy();
  if (flags.remove) await stack.remove();
}
