import { CheckFailed, messageOf, RigError } from "../../lib/errors.ts";
import { neighbourNamespace, spareMachines } from "../../lib/kubernetes/neighbours.ts";
import { memberLabel } from "../../lib/settings/shape.ts";
import { TimeoutError, waitFor, type WaitOptions } from "../../lib/wait.ts";
import { hasCaughtUp } from "../cluster/catching-up.ts";
import type { StackConnection } from "../cluster/connection.ts";
import { minSizeOf } from "../cluster/minimum-size.ts";
import {
  clusterLabel,
  deletionMark,
  isOfMachineSet,
  type Kind,
  kinds,
  labelOf,
  type Resource,
  sweptKinds,
  sweptManagementKinds,
  testLabel,
} from "../cluster/objects.ts";
import { count, countsAre, setReplicas, type World } from "../cluster/world.ts";
import { removeMarks } from "../faults/marks.ts";
import { refuseLeftovers } from "../observe/emptiness.ts";
import type { Invariants } from "../observe/invariants.ts";
import { type Adopted, adopt, dropNote, type Note, readNote } from "./adoption.ts";

interface Leftover {
  kind: Kind;
  object: Resource;
  /** Why the last try to remove it failed. */
  refusal?: string;
}

/** It is repeated, with what it last found, until it finds nothing. */
type Sweep = (connection: StackConnection, earlier: Leftover[]) => Promise<Leftover[]>;

function deadline({ world, stack }: StackConnection, signal: AbortSignal): WaitOptions {
  // Real machines take minutes to go.
  return { seconds: stack.isExistingCluster ? 600 : 30 + 2 * count(world).Machines, signal };
}

/** Deletes what a test left of its own objects, and returns those that it found. */
async function sweep(connection: StackConnection, earlier: Leftover[]): Promise<Leftover[]> {
  await hurryTerminations(connection.world);
  // While some kinds are slow to go, the others need no look.
  const slow = await sweepKinds(connection.world, new Set(earlier.map(({ kind }) => kind)));
  return slow.length > 0
    ? slow
    : sweepKinds(connection.world, [...sweptKinds, connection.nodeClassKind]);
}

/** Core looks at a termination only every five seconds, unless the object changes. */
async function hurryTerminations({
  management,
  workload,
  machines,
  nodes,
  nodeClaims,
}: World): Promise<void> {
  if (!management || machines.list().length > 0) return;
  const key = "rig.karpenter.sh/machine-gone";
  for (const [kind, objects] of [
    [kinds.node, nodes],
    [kinds.nodeClaim, nodeClaims],
  ] as const)
    for (const object of objects.list())
      if (object.metadata.deletionTimestamp && !object.metadata.annotations?.[key])
        await workload.patch(kind, object, { metadata: { annotations: { [key]: "true" } } });
}

async function sweepKinds({ workload }: World, chosen: Iterable<Kind>): Promise<Leftover[]> {
  const left: Leftover[] = [];
  for (const kind of chosen) {
    if (!(await workload.serves(kind))) continue;
    for (const object of await workload.list(kind, testLabel)) {
      left.push({ kind, object });
      // A spec that was stopped leaves the suite's own finalizer on its objects.
      const finalizers = object.metadata.finalizers?.filter((name) => name !== "testing/finalizer");
      if (finalizers?.length !== object.metadata.finalizers?.length) {
        await workload.patch(kind, object, { metadata: { finalizers } });
      }
      if (!object.metadata.deletionTimestamp || kind === kinds.pod)
        await workload.delete(kind, object);
    }
  }
  return left;
}

async function sweepManagement(
  { world, stack }: StackConnection,
  earlier: Leftover[],
): Promise<Leftover[]> {
  const { management } = world;
  if (!management || stack.isExistingCluster) return [];
  const reached = sweptManagementKinds.findIndex((kind) => kind === earlier[0]?.kind);
  for (const kind of sweptManagementKinds.slice(Math.max(0, reached))) {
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
    if (left) return [{ kind, object: left }];
  }
  return [];
}

type Topology = Resource & { spec?: { topology?: { workers?: object } } };

function hasMachines({ machines }: World, { metadata: { name, namespace } }: Resource): boolean {
  return machines
    .list()
    .some((each) => each.metadata.namespace === namespace && labelOf(each, clusterLabel) === name);
}

/** The first and the last sweep for what a user's test made. Machines go between the two. */
function sweepsOfUsers(note: Note): [Sweep, Sweep] {
  let isAnyLeft = true;
  const first: Sweep = async (connection) => {
    const adopted = await adopt(connection, note);
    isAnyLeft = adopted.length > 0;
    const left: Leftover[] = [];
    for (const each of adopted) {
      const { client, object, isTests } = each;
      const isLast = mayHoldMachines(each, connection);
      const refusal = await tidy(each, isTests && !isLast);
      if (!isLast || refusal) left.push({ kind: object, object, refusal });
      // The sweep of the management cluster knows in which order these must go.
      const isOrdered = sweptManagementKinds.some(({ kind }) => kind === object.kind);
      if (!isTests || !isLast || !isOrdered || labelOf(object, testLabel)) continue;
      await client
        .patch(object, object, { metadata: { labels: { [testLabel]: "unspecified" } } })
        .catch((error: unknown) => left.push({ kind: object, object, refusal: messageOf(error) }));
    }
    return left;
  };
  const last: Sweep = async (connection) => {
    const left: Leftover[] = [];
    for (const each of isAnyLeft ? await adopt(connection, note) : [])
      left.push({
        kind: each.object,
        object: each.object,
        refusal: await tidy(each, each.isTests),
      });
    return left;
  };
  return [first, last];
}

function mayHoldMachines({ object }: Adopted, { nodeClassKind }: StackConnection): boolean {
  const { apiVersion, kind } = object;
  if (kind === nodeClassKind.kind) return false;
  return (
    apiVersion.includes("cluster.x-k8s.io/") ||
    ["Secret", "Namespace", "CustomResourceDefinition"].includes(kind)
  );
}

/** Returns why it failed. A webhook of the test's may refuse, until that is gone too. */
async function tidy(
  { client, object, ownFinalizers }: Adopted,
  isDue: boolean,
): Promise<string | undefined> {
  const { name, deletionTimestamp, resourceVersion } = object.metadata;
  const finalizers = object.metadata.finalizers?.filter((each) => !ownFinalizers.includes(each));
  try {
    if (ownFinalizers.length > 0)
      await client.patch(object, object, { metadata: { finalizers, resourceVersion } });
    if (isDue && object.kind === "Namespace") await client.releaseNamespace(name);
    if (isDue && (!deletionTimestamp || object.kind === "Pod")) await client.delete(object, object);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function sweepClean(
  connection: StackConnection,
  signal: AbortSignal,
  until?: number,
): Promise<void> {
  // The provider removes the finalizers of these kinds, and of no other.
  const providers = [kinds.nodePool, kinds.nodeClaim, kinds.node, connection.nodeClassKind];
  const note = readNote(connection);
  const [first = [], last = []] = note ? sweepsOfUsers({ ...note, until }) : [];
  // In turn: a NodeClaim must be gone before anything takes its Machine away.
  for (const sweepOnce of [first, sweep, sweepManagement, last].flat()) {
    let left: Leftover[] = [];
    const isClean = async (): Promise<true | string> => {
      left = await sweepOnce(connection, left);
      return left.length === 0 || left.slice(0, 5).map(describe).join("; ");
    };
    const options = { ...deadline(connection, signal), everyMs: note ? 1000 : 400 };
    await waitFor("the tests' objects to go", isClean, options).catch((error: unknown) => {
      const isProviders = left.some(({ kind }) =>
        providers.some((each) => each.kind === kind.kind),
      );
      throw error instanceof TimeoutError && !isProviders ? new RigError(messageOf(error)) : error;
    });
  }
  if (note) dropNote(connection);
  await restoreNeighbours(connection);
}

function describe({ kind, object: { metadata }, refusal }: Leftover): string {
  const held = metadata.finalizers?.length ? `, held by ${metadata.finalizers.join(" and ")}` : "";
  return `${kind.kind} ${metadata.name} is still there${held}${refusal ? ` (${refusal})` : ""}`;
}

/** Removes leaked machines, so that one test's leak does not fail the next. */
async function removeMachines(connection: StackConnection, signal: AbortSignal): Promise<void> {
  const { world, atRest, stack } = connection;
  if (stack.isExistingCluster)
    throw new CheckFailed("It leaked machines, and the cluster is yours to tidy.");
  for (const deployment of world.machineDeployments.list()) {
    const [{ name, namespace }, min] = [deployment.metadata, minSizeOf(deployment)];
    if ((deployment.spec.replicas ?? 0) > min) await setReplicas(world, name, min, namespace);
  }
  for (const machine of world.machines.list().filter((each) => !isOfMachineSet(each)))
    await world.management?.delete(kinds.machine, machine);
  const isAtRest = async (): Promise<true | string> => {
    // Cluster API deletes only the Nodes that it could match to a Machine.
    if (count(world).Machines === 0)
      for (const node of [...world.nodes.list()]) await world.workload.delete(kinds.node, node);
    return countsAre(world, atRest);
  };
  await awaitClusterApi(connection, signal);
  await waitFor("leaked machines to go", isAtRest, deadline(connection, signal));
}

/** Otherwise the next test's provider could find, and claim, a Machine that is about to go. */
async function awaitClusterApi(connection: StackConnection, signal: AbortSignal): Promise<void> {
  const isDone = (): true | string => hasCaughtUp(connection.world);
  await waitFor("Cluster API to catch up", isDone, deadline(connection, signal)).catch(
    (error: unknown) => {
      throw error instanceof TimeoutError ? new RigError(messageOf(error)) : error;
    },
  );
}

/** Undoes what a provider did in the other namespace, so that the next test has the same neighbours. */
async function restoreNeighbours({ world }: StackConnection): Promise<void> {
  const { machineDeployments, machines } = world.otherClusters;
  for (const { metadata, spec } of machineDeployments.list())
    if (metadata.namespace === neighbourNamespace && spec.replicas !== spareMachines)
      await setReplicas(world, metadata.name, spareMachines, neighbourNamespace);
  for (const machine of machines.list()) {
    const { labels = {}, annotations = {} } = machine.metadata;
    if (memberLabel in labels || deletionMark in annotations || !isOfMachineSet(machine))
      await world.management?.delete(kinds.machine, machine);
  }
}

/** Cleans up after a test, as the suite does unless it was stopped, and reports a leak. */
export async function leaveEmpty(
  connection: StackConnection,
  invariants: Invariants,
  signal: AbortSignal,
): Promise<void> {
  const [swept, settled] = await Promise.allSettled([
    sweepClean(connection, signal),
    invariants.countsSettle("after the test", connection.atRest, deadline(connection, signal)),
  ]);
  if (settled.status === "rejected") throw settled.reason;
  if (settled.value && swept.status === "rejected") throw swept.reason;
  if (settled.value && connection.stack.isExistingCluster) return;
  await removeMachines(connection, signal);
  // The leaked machines may have been what held the objects back.
  if (swept.status === "rejected") await sweepClean(connection, signal);
}

/** Clears what an earlier run left, and refuses a stack that holds something of the user's. */
export async function startClean(connection: StackConnection, signal: AbortSignal): Promise<void> {
  const { management } = connection.world;
  // A user's test was cut short. What it made has no label, and its webhooks may refuse any write.
  const note = readNote(connection);
  if (note) {
    const [first] = sweepsOfUsers(note);
    await first(connection, []);
    if (management) await removeMarks(management);
    await sweepClean(connection, signal, note.until);
  }
  await refuseLeftovers(connection, `!${testLabel}`);
  if (management) await removeMarks(management);
  await emptyAtOnce(connection, signal);
}

/** Removes the tests' objects and every machine, and does not wait to see what the provider would leak. */
export async function emptyAtOnce(connection: StackConnection, signal: AbortSignal): Promise<void> {
  await sweepClean(connection, signal);
  await removeMachines(connection, signal);
}
