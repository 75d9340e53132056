// What every correct provider comes to once a list's faults have ended.
import { allow, holdFor, secondsSince, waitFor } from "../../../lib/wait.ts";
import { hasCaughtUp } from "../../cluster/catching-up.ts";
import {
  hasCondition,
  hasFailedToLaunch,
  isOfMachineSet,
  isRunning,
  kinds,
  labelOf,
  type NodeClaim,
  type Resource,
} from "../../cluster/objects.ts";
import {
  count,
  countsAre,
  describeCounts,
  machineCounts,
  type World,
} from "../../cluster/world.ts";
import { scaledBy } from "../../record/writes.ts";
import { podsName, type Fixture } from "./fixture.ts";

/** Core repeats a deletion after five seconds. */
const stillSeconds = 6;
/** How long the clusters may stand still short of rest. Core looks at pending pods every ten seconds. */
const stallSeconds = 30;
/** The most that core waits between two attempts to launch or to delete a NodeClaim. */
const longestBackoffSeconds = 60;
/** How long the clusters may keep changing before they must have come to rest. */
const movingSeconds = 120;
/** A longer wait for one change was for a leak to be collected, or for the host. */
const longestMoveSeconds = 10;

/** Whether every pod that can run does, every NodeClaim is a whole node, and nothing else is left. */
export function isAtRest(fixture: Fixture): true | string {
  const { world, invariants, writes } = fixture.context;
  invariants.throwIfBroken();
  const claims = world.nodeClaims.list();
  const seen = describeCounts(count(world));
  const unclaimed = invariants.leftovers.unclaimed();
  const busy =
    claims.find((claim) => isGoing(claim) || !hasCondition(claim, "Initialized")) ??
    [...world.machines.list(), ...world.nodes.list()].find(isGoing);
  if (busy) return `${seen}; ${busy.metadata.name} is on its way ${isGoing(busy) ? "out" : "up"}`;
  // A provider may leave the Machines that somebody else has asked for.
  const ordered = scaledBy(writes().filter(({ actor }) => actor === "test")).up;
  if (unclaimed.length > ordered)
    return `${seen}; Machine ${unclaimed[0]?.metadata.name} has no NodeClaim`;
  const whole = {
    ...machineCounts(claims.length + unclaimed.length, true),
    NodeClaims: claims.length,
  };
  if (countsAre(world, whole) !== true) return seen;
  for (const [shape, replicas] of fixture.pods) {
    const name = podsName(shape);
    const running = world.pods
      .list()
      .filter((pod) => labelOf(pod, "app") === name && isRunning(pod));
    if (fixture.canRun(shape) && running.length !== replicas)
      return `${seen}; ${running.length} of the ${replicas} pods of ${name} run`;
  }
  return hasCaughtUp(world);
}

/**
 * Waits until the clusters are at rest and stay so. Core may disturb a rest, as by consolidating, so it
 * fails only if nothing moves for too long, or if the moves never end.
 */
export async function comesToRest(fixture: Fixture, faultSeconds: number): Promise<void> {
  const { world, signal } = fixture.context;
  const isSettled = async (): Promise<true | string> => {
    await doWhatTimersWould(fixture);
    await doWhatHealthChecksWould(fixture);
    return isAtRest(fixture);
  };
  const still = { seconds: stillSeconds, signal };
  for (let moving = 0; ;) {
    const [start, before] = [Date.now(), fingerprintOf(world)];
    const hasMoved = (): boolean => fingerprintOf(world) !== before;
    const mayKeepMoving = moving < movingSeconds;
    if ((await isSettled()) === true) {
      const stays = (): true | string =>
        hasMoved() ? `a change, to ${describeCounts(count(world))}` : isAtRest(fixture);
      if (!mayKeepMoving) return holdFor("the clusters to stay at rest", stays, still);
      if (!(await allow(() => stays() !== true, still))) return;
    } else {
      const getsOn = async (): Promise<true | string> =>
        (mayKeepMoving && hasMoved()) || isSettled();
      const seconds = allowedStall([...world.nodeClaims.list()], faultSeconds);
      await waitFor("the clusters to come to rest", getsOn, { seconds, signal });
    }
    moving += Math.min(secondsSince(start), longestMoveSeconds);
  }
}

/**
 * In seconds. A back-off grows about as long as the fault has lasted. Core's for a NodeClaim doubles with each
 * attempt, and any event starts one, so it can reach its limit at once.
 */
export function allowedStall(claims: NodeClaim[], faultSeconds: number): number {
  const mayBeBackingOff = claims.some((claim) => isGoing(claim) || !claim.status?.providerID);
  if (mayBeBackingOff) return stallSeconds + longestBackoffSeconds;
  return stallSeconds + Math.min(faultSeconds, longestBackoffSeconds);
}

function isGoing({ metadata }: Resource): boolean {
  return Boolean(metadata.deletionTimestamp);
}

function fingerprintOf(world: World): string {
  const { nodeClaims, machines, nodes, pods } = world;
  const facts = [
    ...nodeClaims
      .list()
      .map((each) => [each, each.status?.providerID, hasCondition(each, "Initialized")] as const),
    ...machines.list().map((each) => [each, each.spec.providerID] as const),
    ...nodes.list().map((each) => [each] as const),
    ...pods.list().map((each) => [each, isRunning(each)] as const),
  ].map(([object, ...more]) => [object.metadata.uid, isGoing(object), ...more].join());
  return [describeCounts(count(world)), ...facts.sort()].join();
}

/**
 * Core takes up to 15 minutes to drop a NodeClaim whose Machine and Node have gone, and Kubernetes a
 * minute to drop a pod whose Node has. No provider can hurry those, so the test does.
 */
async function doWhatTimersWould({ context, goneProviderIds }: Fixture): Promise<void> {
  const { workload, nodeClaims, nodes, pods } = context.world;
  for (const claim of [...nodeClaims.list()]) {
    const id = claim.status?.providerID ?? "";
    const hasNode = nodes.list().some(({ spec }) => spec?.providerID === id);
    if (goneProviderIds.has(id) && !hasNode && !isGoing(claim))
      await workload.delete(kinds.nodeClaim, { metadata: { name: claim.metadata.name } });
  }
  for (const pod of [...pods.list()]) {
    const { nodeName } = pod.spec;
    const isListed = nodes.list().some(({ metadata }) => metadata.name === nodeName);
    if (nodeName && !isListed && !(await workload.get(kinds.node, nodeName)))
      await workload.delete(kinds.pod, pod);
  }
  await context.faults.machines.releaseStragglers();
}

/**
 * A failed Machine stops a rollout for good, and a provider need not touch one that it did not ask for.
 * Its MachineSet replaces it, so a replica that the provider has leaked still shows.
 */
async function doWhatHealthChecksWould(fixture: Fixture): Promise<void> {
  const { world, invariants } = fixture.context;
  const failed = world.machines
    .list()
    .filter((each) => hasFailedToLaunch(each) && isOfMachineSet(each) && !isGoing(each));
  for (const { metadata } of failed.filter((each) => fixture.mayHaveOrdered(each))) {
    invariants.excuseLossOf(metadata.name);
    await fixture.management.delete(kinds.machine, metadata.name);
  }
}
