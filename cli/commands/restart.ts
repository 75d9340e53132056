import { ProviderControl } from "../../engine/faults/provider-control.ts";
import { badInput } from "../../lib/errors.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import { StackFolder } from "../../lib/paths.ts";
import { providerComponent, readDescription } from "../../lib/stack/description.ts";
import { adoptRebuild } from "../../lib/stack/rebuild.ts";
import { startAsDeclared } from "../../lib/stack/start-daemon.ts";
import { lockForTests } from "../../lib/stack/test-lock.ts";
import { secondsSince } from "../../lib/wait.ts";
import { type Flags, stackName } from "../flags.ts";
import { interruption } from "../interruption.ts";
import { StackState } from "../pulumi/backend.ts";

/** Restarts one daemon, and touches no object. The provider gets its latest binary. */
export async function restart(name: string = providerComponent, flags: Flags): Promise<void> {
  const start = Date.now();
  const stack = stackName(flags.stack);
  await new StackState(stack).claim();
  const folder = StackFolder.of(stack);
  const description = readDescription(folder);
  const { components, settings } = description;
  if (!components.includes(name))
    throw badInput(
      `Stack ${stack} has no daemon "${name}". Name one of: ${components.join(", ")}.`,
    );
  if (settings.runtime !== "process" && name !== providerComponent)
    throw badInput(`Stack ${stack} is on kind, so only \`rig up\` can restart ${name}.`);
  // Refuses a daemon that could be stopped and not started again.
  new Daemons(folder).declarationOf(name);
  const unlock = lockForTests(folder);
  try {
    const isRebuilt = name === providerComponent && (await adoptRebuild(folder));
    const provider = new ProviderControl(description);
    if (name === providerComponent) provider.displace();
    else await startAsDeclared(folder, name, interruption);
    // A killed test may also have left the provider stopped, or behind a proxy that is gone.
    await provider.restore(interruption);
    console.log(
      `Restarted ${name}${isRebuilt ? " with its new binary" : ""} (${secondsSince(start)} s)`,
    );
  } finally {
    unlock();
  }
}
