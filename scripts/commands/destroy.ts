import { existsSync } from "node:fs";
import { projectRoot, StackFolder } from "../../lib/paths.ts";
import { readSettings } from "../../lib/settings/index.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { type Flags, stackName } from "../flags.ts";
import { StackState } from "../pulumi/backend.ts";
import { ConfigFile } from "../pulumi/config-file.ts";
import { installPulumi } from "../pulumi/install.ts";
import { Stack } from "../pulumi/stack.ts";

export async function destroy(flags: Flags): Promise<void> {
  const name = stackName(flags.stack);
  const state = new StackState(name);
  await state.recover();
  // This needs no Pulumi, which a run that was killed in set-up has yet to build.
  if (state.isEmpty()) {
    const folder = StackFolder.of(name);
    if (!state.exists() && !existsSync(folder.path)) console.log(`There is no stack ${name}.`);
    await removeStackFolder(folder);
    if (flags.remove) state.forget();
    return;
  }
  // Only `programs` matters here, and a mistake in another setting must not keep a stack alive.
  const { programs } = readSettings(new ConfigFile(name).readLeniently(), projectRoot).settings;
  const stack = new Stack(name, await installPulumi(programs));
  await stack.destroy();
  if (flags.remove) state.forget();
}
