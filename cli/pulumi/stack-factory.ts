import type { StackFactory } from "../../engine/run/workers.ts";
import { StackFolder } from "../../lib/paths.ts";
import type { Settings } from "../../lib/settings/index.ts";
import { removeStackFolder } from "../../lib/stack/teardown.ts";
import { installPulumi } from "./install.ts";
import { Stack } from "./stack.ts";

/** Makes worker and control stacks with Pulumi, for a stack of these settings. */
export function stackFactory({ programs, hollowCluster }: Settings): StackFactory {
  const open = async (name: string, home: string): Promise<Stack> =>
    new Stack(name, await installPulumi(programs), home);
  return {
    async create(name, home, resolved, signal) {
      const stack = await open(name, home);
      stack.config.update({ hollowCluster: hollowCluster ?? "" });
      await stack.create();
      await stack.up(resolved, signal);
    },
    async destroy(name, home) {
      // Only Pulumi knows what the stack made in a cluster of the user's.
      if (hollowCluster) await (await open(name, home)).destroy();
      else await removeStackFolder(StackFolder.of(name, home));
    },
  };
}
