import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Daemons } from "../../lib/host/daemons.ts";
import { namesIn } from "../../lib/host/files.ts";
import { daemonsWithin, killAll } from "../../lib/host/orphans.ts";
import { homesRoot, rigHome, StackFolder } from "../../lib/paths.ts";
import { readDescription } from "../../lib/stack/description.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { lockForTests, testerOf } from "../../lib/stack/test-lock.ts";
import { type Leftover, leftoversOfRuns } from "../leftovers.ts";
import { StackState } from "../pulumi/backend.ts";

/** Removes what dead stacks and killed runs left, in this RIG_HOME or else in every checkout's. */
export async function gc({ dryRun }: { dryRun?: boolean }): Promise<void> {
  const homes = process.env.RIG_HOME
    ? [rigHome()]
    : namesIn(homesRoot()).map((name) => join(homesRoot(), name));
  const seen = new Set<string>();
  for (const home of homes) {
    for (const find of [leftoversOfRuns, deadStacks, abandonedWorkers]) {
      for (const { what, remove } of find(home)) {
        if (seen.has(what)) continue;
        seen.add(what);
        if (!dryRun) await remove();
        console.log(`${dryRun ? "Would remove" : "Removed"} ${what}`);
      }
    }
  }
  if (seen.size === 0) console.log("Nothing to remove.");
}

function deadStacks(home: string): Leftover[] {
  const stacks = join(home, "stacks");
  const running = daemonsWithin(stacks).map(({ folder }) => folder.slice(stacks.length + 1));
  const names = [
    ...namesIn(stacks),
    ...StackState.throwaways(home),
    ...running.map((path) => path.split("/")[0] ?? ""),
  ];
  return [...new Set(names)].flatMap((name) => {
    const [folder, state] = [StackFolder.of(name, home), new StackState(name, home)];
    const why = causeOfDeath(folder, state);
    if (!why) return [];
    if (reachesOut(folder)) {
      console.log(`Stack ${name} has objects in a cluster of yours. Run \`rig destroy\` on it.`);
      return [];
    }
    const remove = async (): Promise<void> => {
      await removeStackFolder(folder);
      if (state.isAbandoned()) state.forget();
      else state.remove();
    };
    return { what: `${folder.path}: ${why}`, remove };
  });
}

/** The worker and control stacks of a killed run of the tests, inside a stack that lives on. */
function abandonedWorkers(home: string): Leftover[] {
  return StackFolder.allIn(home).flatMap((folder) => {
    const state = new StackState(folder.name, home);
    if (state.holder() ?? testerOf(folder) ?? causeOfDeath(folder, state)) return [];
    if (folder.workerStacks().length + daemonsWithin(folder.workers).length === 0) return [];
    if (reachesOut(folder)) {
      console.log(
        `Workers of stack ${folder.name} have objects in a cluster of yours. Its next \`rig test\` removes them.`,
      );
      return [];
    }
    const remove = async (): Promise<void> => {
      // A run that began meanwhile would put its own workers in the same folders.
      const unlock = lockForTests(folder);
      try {
        await Promise.all(folder.workerStacks().map(removeStackFolder));
        await killAll(() => daemonsWithin(folder.workers));
        rmSync(folder.workers, { recursive: true, force: true });
      } finally {
        unlock();
      }
    };
    return { what: `${folder.workers}: the run that made these stacks was killed`, remove };
  });
}

/** Whether it has objects in a cluster of the user's, of which only Pulumi knows. */
function reachesOut(folder: StackFolder): boolean {
  return existsSync(folder.description) && Boolean(readDescription(folder).settings.hollowCluster);
}

function causeOfDeath(folder: StackFolder, state: StackState): string | undefined {
  if (state.holder() ?? testerOf(folder)) return undefined;
  if (state.isAbandoned()) return "the `rig run` that made it was killed";
  if (!existsSync(folder.path)) return "its folder was deleted while it ran";
  const daemons = new Daemons(folder);
  // A stack with no daemon may be starting on the user's own backend, whose lock the rig cannot see.
  const hasStarted = daemons.names().length > 0 || state.exists();
  return hasStarted && !daemons.names().some((name) => daemons.running(name))
    ? "none of its daemons runs"
    : undefined;
}
