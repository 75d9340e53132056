import type { Manifest } from "../../lib/kubernetes/manifests.ts";
import { waitFor } from "../../lib/wait.ts";
import {
  type Event,
  hasCondition,
  isRunning,
  kinds,
  type Node,
  type Pod,
  testLabel,
} from "../cluster/objects.ts";
import { count, countsAre, describeCounts, machineCounts } from "../cluster/world.ts";
import { nodeClass, nodePool, type NodePoolOptions } from "./builders.ts";
import type { TestContext } from "./context.ts";
import { expectSignOfLife, providerLog } from "./sign-of-life.ts";

const stepSeconds = 90;

/** Creates a NodePool, with a NodeClass of the same name, and waits until it is Ready. */
export async function createNodePool(
  context: TestContext,
  name: string,
  options: NodePoolOptions = {},
): Promise<void> {
  const { workload } = context.world;
  const log = providerLog(context);
  const { defaults } = context.selection;
  await workload.create(nodeClass(name, defaults));
  await workload.create(nodePool(name, options, defaults));
  const isReady = async (): Promise<true | string> => {
    const pool = await workload.get(kinds.nodePool, name);
    return (pool && hasCondition(pool, "Ready")) || "it is not Ready";
  };
  await expectSignOfLife("the NodePool to be Ready", isReady, log, context.signal);
}

/** Waits until this many of the chosen pods run, and returns their Nodes. */
export async function nodesUnder(
  { world, signal }: TestContext,
  pods: number,
  isChosen: (pod: Pod) => boolean = () => true,
  seconds = stepSeconds,
): Promise<Node[]> {
  let nodes: Node[] = [];
  const allRun = (): true | string => {
    nodes = world.pods
      .list()
      .filter((pod) => isChosen(pod) && isRunning(pod))
      .flatMap(({ spec }) => world.nodes.list().filter((n) => n.metadata.name === spec.nodeName));
    return nodes.length === pods || `${nodes.length} Running, ${describeCounts(count(world))}`;
  };
  await waitFor(`${pods} Running pod(s)`, allRun, { seconds, signal });
  return nodes;
}

/** Creates a workload, and returns why Karpenter would launch nothing for it, if it would not. */
export async function refusalOf(
  context: TestContext,
  workload: Manifest,
): Promise<string | undefined> {
  return answerTo(context, () => context.world.workload.create(workload));
}

/** Waits until Karpenter makes a NodeClaim for the pod that `addPod` adds, or returns why it will not. */
export async function answerTo(
  context: TestContext,
  addPod: () => Promise<void>,
): Promise<string | undefined> {
  const { world, signal } = context;
  const log = providerLog(context);
  const earlier = new Set(
    [...world.pods.list(), ...world.nodeClaims.list()].map(({ metadata }) => metadata.uid),
  );
  let isClaimed = false;
  // A NodeClaim that finds no capacity is gone again at once.
  world.nodeClaims.onChange(({ metadata }) => (isClaimed ||= !earlier.has(metadata.uid)), signal);
  await addPod();
  let refusal: string | undefined;
  const isAnswered = async (): Promise<true | string> => {
    if (isClaimed) return true;
    const pods = world.pods.list().map(({ metadata }) => metadata.uid);
    const pools = world.nodePools.list().map(({ metadata }) => metadata.uid);
    // If no NodePool has an instance type left, core says so on the NodePool and not on the pod.
    const isRefusal = ({ reason, source, involvedObject: { uid } }: Event): boolean =>
      source?.component === "karpenter" &&
      (reason === "FailedScheduling"
        ? pods.includes(uid) && !earlier.has(uid)
        : reason === "NoCompatibleInstanceTypes" && pools.includes(uid));
    refusal = (await world.workload.list<Event>(kinds.event)).find(isRefusal)?.message;
    return refusal !== undefined || "no NodeClaim, and no event of Karpenter's";
  };
  await expectSignOfLife("Karpenter to answer a pending pod", isAnswered, log, signal);
  return refusal;
}

/** Waits until just this many nodes are left, each with its NodeClaim and Machine. */
export function restsWith(context: TestContext, nodes: number, seconds = 30): Promise<void> {
  const what = describeCounts(machineCounts(nodes, true));
  return waitFor(what, () => hasWholeNodes(context, nodes), { seconds, signal: context.signal });
}

/** Whether there are just this many nodes, and if not, what is left over. Throws if an invariant is broken. */
export function hasWholeNodes({ world, invariants }: TestContext, nodes: number): true | string {
  invariants.throwIfBroken();
  const counts = countsAre(world, machineCounts(nodes, true));
  if (counts === true) return true;
  const { leftovers } = invariants;
  const left = [
    ...leftovers.machines().map(({ metadata }) => `Machine ${metadata.name} has no NodeClaim`),
    ...leftovers.nodes().map(({ metadata }) => `Node ${metadata.name} has no Machine`),
  ];
  return [counts, ...left.slice(0, 3)].join("; ");
}

/** Whether every pod runs, and every NodeClaim is a whole node, however many there are. */
export function isAtRest(context: TestContext): true | string {
  const { world } = context;
  const claims = world.nodeClaims.list();
  const busy = claims.find(
    (claim) => claim.metadata.deletionTimestamp ?? !hasCondition(claim, "Initialized"),
  );
  const waiting = world.pods.list().find((pod) => !isRunning(pod));
  const counts = hasWholeNodes(context, claims.length);
  if (counts !== true) return counts;
  if (busy) return `NodeClaim ${busy.metadata.name} is on its way`;
  return !waiting || `pod ${waiting.metadata.name} is not running`;
}

/** Says that the test will have this Machine taken away, so that its loss is no violation. */
export function excuseLossOf({ invariants }: TestContext, machine: string): void {
  invariants.excuseLossOf(machine);
}

/** Deletes the pods and NodeClaims, and waits until their machines are gone. */
export async function release({ world, atRest, signal }: TestContext): Promise<void> {
  const step = { seconds: stepSeconds, signal };
  for (const deployment of await world.workload.list(kinds.deployment, testLabel))
    await world.workload.delete(kinds.deployment, deployment);
  const podsLeft = (): number => world.pods.list().length;
  await waitFor("the pods to go", () => podsLeft() === 0 || `${podsLeft()} pods`, step);
  for (const claim of [...world.nodeClaims.list()])
    await world.workload.delete(kinds.nodeClaim, claim);
  await waitFor("every node to go", () => countsAre(world, atRest), step);
}
