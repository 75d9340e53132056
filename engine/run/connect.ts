import { RigError } from "../../lib/errors.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import { decidingLine, LogTail } from "../../lib/host/logs.ts";
import { StackFolder } from "../../lib/paths.ts";
import { providerComponent, type StackDescription } from "../../lib/stack/description.ts";
import type { StackConnection } from "../cluster/connection.ts";
import { kinds } from "../cluster/objects.ts";
import { count, machineCounts } from "../cluster/world.ts";
import { watchWorld } from "../cluster/watch-world.ts";
import { ProviderControl } from "../faults/provider-control.ts";
import type { SuiteDefaults } from "../steps/defaults.ts";
import { checkDefaults } from "./check-defaults.ts";
import { startClean } from "./cleanup.ts";

export async function connect(
  stack: StackDescription,
  defaults: SuiteDefaults,
  signal: AbortSignal,
): Promise<StackConnection> {
  const folder = new StackFolder(stack.folder);
  await new ProviderControl(stack).restore();
  refuseIfAnyDied(stack, folder);
  const closing = new AbortController();
  try {
    const world = await watchWorld(stack, closing.signal);
    if (stack.subject) await checkDefaults({ stack, world }, defaults);
    const { apiVersion, kind } = defaults.nodeClass ?? kinds.nodeClass;
    const connection = {
      stack,
      folder,
      world,
      nodeClassKind: { apiVersion, kind },
      atRest: stack.isExistingCluster ? count(world) : machineCounts(0, false),
      close: () => closing.abort(),
    };
    if (!stack.isExistingCluster) await startClean(connection, signal);
    return connection;
  } catch (error) {
    closing.abort();
    throw error;
  }
}

/** Starts the provider afresh on empty clusters. Returns whether another test can then use the stack. */
export async function recover(connection: StackConnection, signal: AbortSignal): Promise<boolean> {
  const { stack, folder } = connection;
  try {
    await new ProviderControl(stack).restart();
    refuseIfAnyDied(stack, folder);
    await startClean(connection, signal);
    return true;
  } catch {
    // The flaw that the test left is still the reason to give.
    return false;
  }
}

function refuseIfAnyDied({ components }: StackDescription, folder: StackFolder): void {
  const dead = components.filter((name) => !new Daemons(folder).running(name));
  const name = dead.find((each) => each !== providerComponent) ?? dead[0];
  if (!name) return;
  const lastWords = decidingLine(new LogTail(folder.log(name), 2 ** 16).newLines());
  throw new RigError(
    `${name} is not running; \`rig up\` starts it again. Its log says: ${lastWords}`,
    name === providerComponent ? "provider" : "rig",
  );
}
