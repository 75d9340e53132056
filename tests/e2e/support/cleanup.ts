import { RigError } from "../../../lib/errors.ts";
import { waitFor, type WaitOptions } from "../../../lib/wait.ts";
import { nodeClassKind, testLabel } from "./defaults.ts";
import type { Invariants } from "./invariants.ts";
import {
  clusterLabel,
  type Kind,
  kinds,
  type Resource,
  sweptKinds,
  sweptManagementKinds,
} from "./objects.ts";
import type { Site } from "./site.ts";
import { count, countsAre, setReplicas, type World } from "./world.ts";

function patience({ world, stack }: Site, signal: AbortSignal): WaitOptions {
  // Real machines take minutes to go.
  return { seconds: stack.isBorrowed ? 600 : 30 + 2 * count(world).Machines, signal };
}

/** Deletes what a test left of its own objects, and names one that is still there. */
async function sweep({ world: { workload }, stack }: Site): Promise<true | string> {
  let left: string | undefined;
  for (const kind of [...sweptKinds, nodeClassKind(stack.settings)]) {
    if (!(await workload.serves(kind))) continue;
    for (const object of await workload.list(kind, testLabel)) {
      left = `${kind.kind} ${object.metadata.name} is still there`;
      // The suite holds objects back with a finalizer that only it would remove.
      const finalizers = object.metadata.finalizers?.filter((name) => name !== "testing/finalizer");
      if (finalizers?.length !== object.metadata.finalizers?.length) {
        await workload.patch(kind, object, { metadata: { finalizers } });
      }
      if (!object.metadata.deletionTimestamp || kind === kinds.pod)
        await workload.delete(kind, object);
    }
  }
  return left ?? true;
}

async function sweepManagement({ world, stack }: Site): Promise<true | string> {
  const { management } = world;
  if (!management || stack.isBorrowed) return true;
  for (const kind of sweptManagementKinds) {
    const objects = (await management.serves(kind)) ? await management.list(kind, testLabel) : [];
    for (const object of objects) {
      if (object.metadata.deletionTimestamp) continue;
      // Deleting a Cluster would leave its Nodes, so its workers go first.
      const { workers } = (object as Topology).spec?.topology ?? {};
      if (workers) await management.patch(kind, object, { spec: { topology: { workers: null } } });
      else if (kind !== kinds.cluster || !hasMachines(world, object))
        await management.delete(kind, object);
    }
    const [left] = objects.length > 0 ? await management.list(kind, testLabel) : [];
    if (left) return `${kind.kind} ${left.metadata.name} is still there`;
  }
  return true;
}

type Topology = Resource & { spec?: { topology?: { workers?: object } } };

function hasMachines({ machines }: World, { metadata: { name } }: Resource): boolean {
  return machines.list().some(({ metadata }) => metadata.labels?.[clusterLabel] === name);
}

function sweepClean(site: Site, signal: AbortSignal): Promise<void> {
  const options = { ...patience(site, signal), everyMs: 1000 };
  // A NodeClaim must be gone before anything takes its Machine away.
  const isClean = async (): Promise<true | string> => {
    const left = await sweep(site);
    return left === true ? sweepManagement(site) : left;
  };
  return waitFor("the tests' objects to go", isClean, options);
}

/** Removes leaked machines, so that one test's leak does not fail the next. */
async function removeMachines(site: Site, signal: AbortSignal): Promise<void> {
  const { world, atRest, stack } = site;
  if (stack.isBorrowed) throw new RigError("It leaked machines, and the cluster is yours to tidy.");
  for (const { metadata, spec } of world.machineDeployments.list()) {
    if (spec.replicas) await setReplicas(world, metadata.name, 0);
  }
  const isAtRest = async (): Promise<true | string> => {
    // Cluster API deletes only the Nodes that it could match to a Machine.
    if (count(world).Machines === 0)
      for (const node of [...world.nodes.list()]) await world.workload.delete(kinds.node, node);
    return countsAre(world, atRest);
  };
  await waitFor("leaked machines to go", isAtRest, patience(site, signal));
}

/** Clears up after a test, as the suite does unless it was stopped, and reports a leak. */
export async function leaveEmpty(
  site: Site,
  invariants: Invariants,
  signal: AbortSignal,
): Promise<void> {
  const [swept, settled] = await Promise.allSettled([
    sweepClean(site, signal),
    invariants.countsSettle("after the test", site.atRest, patience(site, signal)),
  ]);
  if (settled.status === "rejected") throw settled.reason;
  if (!settled.value) await removeMachines(site, signal);
  if (swept.status === "rejected") await sweepClean(site, signal);
}

/** Clears what an earlier run left, and refuses a stack that holds something of the user's. */
export async function startClean(site: Site, signal: AbortSignal): Promise<void> {
  await refuseLeftovers(site, `!${testLabel}`);
  await sweepClean(site, signal);
  await removeMachines(site, signal);
}

export async function refuseLeftovers({ world, stack }: Site, labels?: string): Promise<void> {
  const karpenters: Kind[] = [kinds.nodePool, kinds.nodeClaim, nodeClassKind(stack.settings)];
  for (const kind of stack.subject ? karpenters : []) {
    const [left] = await world.workload.list(kind, labels);
    if (!left) continue;
    throw new RigError(
      `The tests need an empty cluster, and it has the ${kind.kind} ${left.metadata.name}. Delete that, or use another cluster.`,
    );
  }
}
