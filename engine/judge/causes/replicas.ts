// Whether a provider's scale-downs of one MachineDeployment match the Machines that it chose.
import type { Cause } from "../../record/causes.ts";
import { type RecordedWrite, scaledBy } from "../../record/writes.ts";

/** A provider's cache may still show a Machine this long after it has gone. */
const staleMs = 15_000;
/** A write that undoes another follows its conflict or its lost reply at once. */
const undoMs = 5000;
/** Cluster API's cache may lack a mark for this long. */
const markLagMs = 2000;
/** Where a provider did several of these, the first is named. */
const flaws = [
  "scaled-down-for-deleted-machine",
  "scaled-down-unmarked",
  "mark-removed",
  "scaled-down-too-far",
  "unmarked-after-lost-reply",
  "scaled-down-twice",
  "mark-removed-after-conflict",
] as const;

/** Whether a reply was lost just before this time, and later than any conflict at `conflictAt`. */
export function followsLostReply(writes: RecordedWrite[], at: string, conflictAt = 0): boolean {
  const since = Math.max(conflictAt, Date.parse(at) - undoMs);
  return writes.some((each) => each.replyLost && each.at <= at && Date.parse(each.at) >= since);
}

/** How the provider lowered this MachineDeployment's replicas by more than it had Machines marked, if it did. */
export function flawInScalingDown(
  writes: RecordedWrite[],
  deployment: string | undefined,
): Cause | undefined {
  const found: Cause[] = [];
  /** The Machines that it has marked or deleted, each with the time until which it may still see them. */
  const chosen = new Map<string, number>();
  /** Those for which it has yet to lower replicas, and those for which it has. */
  const [owed, paid] = [new Set<string>(), new Set<string>()];
  /** Those of the latter that have lost their mark. */
  const unmarked = new Map<string, Cause>();
  /** Those that the test has deleted, and that have yet to go. */
  const deletedByTest = new Set<string>();
  let conflictAt = -Infinity;
  const own = writes.filter(
    (each) => deployment && (each.deployment ?? each.object) === deployment,
  );
  const end = Date.parse(own.at(-1)?.at ?? "");
  for (const { at, actor, kind, object, mark, deleted, gone, scaled, refused } of own) {
    const time = Date.parse(at);
    if (gone && chosen.has(object)) chosen.set(object, time + staleMs);
    if (kind === "Machine" && deleted && actor === "test") deletedByTest.add(object);
    if (gone) deletedByTest.delete(object);
    if (actor !== "provider") continue;
    if (refused === 409) conflictAt = time;
    if (kind === "Machine" && (mark === "added" || deleted) && !deletedByTest.has(object)) {
      chosen.set(object, Infinity);
      const isTooLate = end - time <= markLagMs && unmarked.get(object) !== "mark-removed";
      if (!isTooLate) unmarked.delete(object);
      if (!paid.has(object)) owed.add(object);
    }
    if (mark === "removed" && !owed.delete(object)) {
      // To mark it again mends nothing, as the provider then counts it a second time.
      if (followsLostReply(writes, at, conflictAt)) found.push("unmarked-after-lost-reply");
      else
        unmarked.set(
          object,
          time - conflictAt <= undoMs ? "mark-removed-after-conflict" : "mark-removed",
        );
    }
    const lowered = scaled ? Math.max(0, scaled.from - scaled.to) : 0;
    if (lowered > owed.size) {
      const inSight = [...chosen].filter(([, until]) => until >= time).map(([machine]) => machine);
      // Two of core's controllers call Delete, so one batch can repeat a Machine twice.
      const ofRepeats = owed.size + 2 * inSight.filter((machine) => paid.has(machine)).length;
      if (inSight.length === 0)
        found.push(
          deletedByTest.size > 0 ? "scaled-down-for-deleted-machine" : "scaled-down-unmarked",
        );
      else found.push(lowered > ofRepeats ? "scaled-down-too-far" : "scaled-down-twice");
    }
    for (const machine of [...owed].slice(0, lowered)) {
      owed.delete(machine);
      paid.add(machine);
    }
  }
  return flaws.find((flaw) => [...found, ...unmarked.values()].includes(flaw));
}

/** The provider's writes that raised replicas. */
export function raisesIn(
  writes: RecordedWrite[],
): (RecordedWrite & Required<Pick<RecordedWrite, "scaled">>)[] {
  return writes.flatMap(({ scaled, ...write }) =>
    scaled && scaled.to > scaled.from && write.actor === "provider" ? { ...write, scaled } : [],
  );
}

/** How the provider raised replicas that no NodeClaim called for, if it did. */
export function flawInScalingUp(writes: RecordedWrite[]): Cause | undefined {
  const raises = raisesIn(writes);
  if (raises.some(({ scaled }) => !scaled.isMember)) return "scaled-non-member";
  const claims = writes.filter(({ kind, created }) => kind === "NodeClaim" && created);
  // A provider may put back what another took away, or what it took away for no Machine.
  const own = writes.filter(({ actor }) => actor === "provider");
  const chosen = own.filter(({ kind, mark, deleted }) => kind === "Machine" && (mark ?? deleted));
  const released = Math.min(scaledBy(own).down, new Set(chosen.map(({ object }) => object)).size);
  const givenBack = scaledBy(writes).up - scaledBy(raises).up;
  const taken = Math.max(0, scaledBy(writes).down - released - givenBack);
  return scaledBy(raises).up > claims.length + taken ? "scaled-up-twice" : undefined;
}

export function causeOfExcess(writes: RecordedWrite[], deployment: string | undefined): Cause {
  const raises = raisesIn(writes).filter(({ object }) => object === deployment);
  const excess = raises.find(({ scaled: { to, max = Infinity } }) => to > max);
  if (!excess) return "unknown";
  const { from, max = Infinity } = excess.scaled;
  if (from < max) return "maximum-passed-in-burst";
  const filled = writes.findLast(
    ({ at, object, scaled }) =>
      at <= excess.at && object === deployment && scaled?.to === max && scaled.from < max,
  );
  const claim = writes.findLast(
    ({ at, kind, created }) => at <= excess.at && kind === "NodeClaim" && created,
  );
  return filled && claim && claim.at < filled.at ? "maximum-passed-in-burst" : "maximum-ignored";
}
