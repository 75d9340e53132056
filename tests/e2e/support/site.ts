import { messageOf } from "../../../lib/errors.ts";
import { Daemons } from "../../../lib/host/daemons.ts";
import { StackFolder } from "../../../lib/paths.ts";
import type { StackDescription } from "../../../lib/stack/description.ts";
import { startClean } from "./cleanup.ts";
import { Fatal } from "./controllers.ts";
import { count, type Counts, machineCounts, watchWorld, type World } from "./world.ts";

/** One stack, watched, with nothing of an earlier test in it. */
export interface Site {
  stack: StackDescription;
  folder: StackFolder;
  world: World;
  /** What each test must leave. */
  atRest: Counts;
  /** Ends the watches. */
  close: () => void;
}

export async function openSite(stack: StackDescription, signal: AbortSignal): Promise<Site> {
  const folder = new StackFolder(stack.folder);
  const dead = stack.components.find((name) => !new Daemons(folder).running(name));
  if (dead) {
    throw new Fatal(
      `${dead} is not running. See \`rig logs ${dead}\`; \`rig up\` starts it again.`,
      dead,
    );
  }
  const closing = new AbortController();
  try {
    const world = await watchWorld(stack, closing.signal);
    const atRest = stack.isBorrowed ? count(world) : machineCounts(0, false);
    const site = { stack, folder, world, atRest, close: () => closing.abort() };
    if (!stack.isBorrowed) await startClean(site, signal);
    return site;
  } catch (error) {
    closing.abort();
    throw new Fatal(messageOf(error), "stack");
  }
}
