import { RigError } from "../../../lib/errors.ts";
import { waitFor, type WaitOptions } from "../../../lib/wait.ts";
import { testLabel } from "./defaults.ts";
import { kinds } from "./objects.ts";
import { count, countsAre, machineCounts, setReplicas, type World } from "./world.ts";

const { deployment, daemonSet, disruptionBudget, pod, nodePool, nodeClaim, nodeClass } = kinds;

/** Deletes what a test left of its own objects. The suite does this itself, unless it was stopped. */
export async function deleteTestObjects({ workload }: World, hasKarpenter: boolean): Promise<void> {
  const karpenters = hasKarpenter ? [nodePool, nodeClaim, nodeClass] : [];
  for (const kind of [deployment, daemonSet, disruptionBudget, pod, ...karpenters]) {
    for (const object of await workload.list(kind, testLabel)) {
      // The suite holds objects back with a finalizer that only it would remove.
      const finalizers = object.metadata.finalizers?.filter((name) => name !== "testing/finalizer");
      if (finalizers?.length !== object.metadata.finalizers?.length) {
        await workload.patch(kind, object, { metadata: { finalizers } });
      }
      await workload.delete(kind, object);
    }
  }
}

/** Removes leaked machines, so that one test's leak does not fail the next. */
export async function removeMachines(world: World, options: WaitOptions): Promise<void> {
  for (const { metadata, spec } of world.machineDeployments.list()) {
    if (spec.replicas) await setReplicas(world, metadata.name, 0);
  }
  await waitFor("leaked machines to go", () => countsAre(world, machineCounts(0, false)), options);
}

/** Clears what an earlier run left, and refuses a stack that holds something of the user's. */
export async function startClean(
  world: World,
  hasKarpenter: boolean,
  options: WaitOptions,
): Promise<void> {
  await deleteTestObjects(world, hasKarpenter);
  for (const kind of hasKarpenter ? [nodePool, nodeClaim, nodeClass] : []) {
    const [foreign] = await world.workload.list(kind, `!${testLabel}`);
    if (foreign) {
      throw new RigError(
        `The tests need an empty cluster, and it has the ${kind.kind} ${foreign.metadata.name}. Delete that, or use another stack.`,
      );
    }
  }
  const claimsGone = (): true | string =>
    count(world).NodeClaims === 0 || `${count(world).NodeClaims} NodeClaims`;
  await waitFor("an earlier run's NodeClaims to go", claimsGone, options);
  await removeMachines(world, options);
}
