import { existsSync } from "node:fs";
import { culpritOf, messageOf } from "../../lib/errors.ts";
import { projectRoot, StackFolder } from "../../lib/paths.ts";
import { readSettings } from "../../lib/settings/index.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { ConsoleOutput } from "../console.ts";
import { type Flags, stackName } from "../flags.ts";
import { StackState } from "../pulumi/backend.ts";
import { ConfigFile } from "../pulumi/config-file.ts";
import { hasPulumi, installPulumi } from "../pulumi/install.ts";
import { Stack } from "../pulumi/stack.ts";

export async function destroy(flags: Flags): Promise<void> {
  const output = new ConsoleOutput(flags.verbose);
  const name = stackName(flags.stack);
  const [state, config, folder] = [
    new StackState(name),
    new ConfigFile(name),
    StackFolder.of(name),
  ];
  await state.claim();
  // Only `programs` matters here, and a mistake in another setting must not keep a stack alive.
  const { programs } = readSettings(config.readLeniently(), projectRoot).settings;
  const withPulumi = async (): Promise<void> => {
    const stack = new Stack(name, await installPulumi(programs));
    const work = (): Promise<void> => stack.destroy(output.pulumiLine);
    await output.phase(`Destroying stack ${name}`, work, () => "The stack is destroyed");
  };
  // The folder records all that the stack started here. This needs no build, and no room on the disk.
  const withoutPulumi = async (): Promise<void> => {
    await removeStackFolder(folder);
    state.remove();
  };
  const despiteFullDisk = async (error: unknown): Promise<void> => {
    if (culpritOf(error) !== "host") throw error;
    if (config.reachesOut()) {
      // Only Pulumi knows what is in the user's cluster, and this makes room for it.
      await removeStackFolder(folder);
      return withPulumi();
    }
    await withoutPulumi();
    output.notice(`The stack is destroyed, though Pulumi could not run: ${messageOf(error)}`);
  };

  if (!state.exists() && !existsSync(folder.path)) output.notice(`There is no stack ${name}.`);
  if (state.exists() && (config.reachesOut() || (await hasPulumi(programs))))
    await withPulumi().catch(despiteFullDisk);
  else await withoutPulumi();
  if (flags.remove) state.forget();
}
