// How a Machine came to be shared, lost or leaked. Each function takes the writes until then.
import type { Cause } from "../../record/causes.ts";
import { type RecordedWrite, scaledBy } from "../../record/writes.ts";
import { flawInScalingDown, flawInScalingUp, followsLostReply, raisesIn } from "./replicas.ts";

/** A launch that begins this soon after another has ended may not see that in its cache. */
const overlapMs = 1000;

/** For each provider ID, the write with which each NodeClaim got it. */
function bindingsIn(writes: RecordedWrite[]): Map<string, RecordedWrite[]> {
  const bindings = new Map<string, RecordedWrite[]>();
  for (const write of writes) {
    if (write.kind !== "NodeClaim" || !write.providerID) continue;
    const own = bindings.get(write.providerID) ?? [];
    if (!own.some(({ object }) => object === write.object))
      bindings.set(write.providerID, [...own, write]);
  }
  return bindings;
}

/** What came between the labelling of this write's Machine as taken, and this write. Nothing if it was not taken. */
function sinceTaking(writes: RecordedWrite[], write: RecordedWrite): RecordedWrite[] | undefined {
  const earlier = writes.slice(0, writes.indexOf(write));
  const taking = earlier.findLastIndex(({ object, member }) => object === write.object && member);
  return earlier[taking]?.member === "added" ? earlier.slice(taking) : undefined;
}

/** Whether the provider had labelled this write's Machine as taken, and nothing had gone wrong since. */
function followsSmoothTaking(writes: RecordedWrite[], write: RecordedWrite): boolean {
  const isSmooth = ({ refused, verb }: RecordedWrite): boolean => !refused && verb !== "fault";
  return write.actor === "provider" && Boolean(sinceTaking(writes, write)?.every(isSmooth));
}

/** Of the Machine with this provider ID, or else of any. Nothing if none was shared. */
export function causeOfSharing(writes: RecordedWrite[], providerID?: string): Cause | undefined {
  const overlaps = [...bindingsIn(writes)]
    .filter(([id]) => id === (providerID ?? id))
    .flatMap(([, [first, ...later]]) =>
      later.map(({ object }) => {
        const creation = writes.findLast((each) => each.created && each.object === object);
        return Date.parse(creation?.at ?? "") <= Date.parse(first?.at ?? "") + overlapMs;
      }),
    );
  if (overlaps.length === 0) return undefined;
  const disownings = writes.filter(
    ({ member, object }) =>
      member === "removed" && (!providerID || lifeOf(writes, object).providerID === providerID),
  );
  if (disownings.some((each) => followsSmoothTaking(writes, each)))
    return "claimed-disowned-machine";
  if (disownings.some(({ at }) => followsLostReply(writes, at))) return "disowned-after-lost-reply";
  return overlaps.every(Boolean) ? "claimed-twice" : "claimed-taken-machine";
}

function lifeOf(
  writes: RecordedWrite[],
  machine: string | undefined,
): {
  own: RecordedWrite[];
  providerID?: string;
  deployment?: string;
  lastMark?: RecordedWrite;
} {
  const own = writes.filter(({ object }) => object === machine);
  return {
    own,
    providerID: own.findLast((each) => each.providerID)?.providerID,
    deployment: own.findLast((each) => each.deployment)?.deployment,
    lastMark: own.findLast(({ mark, actor }) => mark && actor === "provider"),
  };
}

export function causeOfLoss(all: RecordedWrite[], machine: string | undefined): Cause {
  const deletion = all.findLast(({ object, deleted }) => deleted && object === machine);
  if (!deletion) return "unknown";
  const writes = all.filter(({ at }) => at <= deletion.at);
  const { providerID, deployment, lastMark } = lifeOf(writes, machine);
  const shared = providerID ? causeOfSharing(writes, providerID) : undefined;
  if (lastMark?.mark === "added") {
    const [binding] = bindingsIn(all).get(providerID ?? "") ?? [];
    return (
      shared ??
      (binding && binding.at > lastMark.at ? "claimed-marked-machine" : "marked-live-machine")
    );
  }
  if (deletion.actor === "provider") return shared ?? "deleted-live-machine";
  const flaw = flawInScalingDown(writes, deployment);
  // Each NodeClaim of a shared Machine has it deleted, so the provider counts it twice.
  if (flaw) return (flaw === "scaled-down-too-far" && causeOfSharing(writes)) || flaw;
  if (hasClaimedSurge(writes, deployment, machine)) return "claimed-surge-machine";
  const isLowering = ({ object, scaled }: RecordedWrite): boolean =>
    object === deployment && scaled !== undefined && scaled.to < scaled.from;
  // Those that went with it, and not for a later scale-down.
  const next = all.find((each) => each.at > deletion.at && isLowering(each));
  const end = Math.min(Date.parse(deletion.at) + overlapMs, next ? Date.parse(next.at) : Infinity);
  const deleted = new Set(
    all.flatMap((each) => (each.deleted && Date.parse(each.at) <= end ? each.object : [])),
  );
  const isPassedOver = writes.some(
    (each) => each.deployment === deployment && each.mark === "added" && !deleted.has(each.object),
  );
  const isLowered = writes.some((each) => each.actor === "provider" && isLowering(each));
  return isPassedOver && isLowered ? "mark-passed-over" : "unknown";
}

/** Whether a rollout left the provider with more Machines than replicas, counting the one just lost. */
function hasClaimedSurge(
  writes: RecordedWrite[],
  deployment: string | undefined,
  lost: string | undefined,
): boolean {
  const ofShape = writes.filter((each) => each.deployment === deployment);
  const replicas = ofShape.findLast(({ scaled }) => scaled)?.scaled?.to;
  if (replicas === undefined || !ofShape.some(({ rolledOut }) => rolledOut)) return false;
  const bindings = bindingsIn(writes);
  const isInUse = (machine: string): boolean => {
    const { own, providerID, lastMark } = lifeOf(ofShape, machine);
    const isTaken =
      bindings.has(providerID ?? "") || own.findLast(({ member }) => member)?.member === "added";
    const isLeaving = lastMark?.mark === "added" || own.some(({ deleted }) => deleted);
    return isTaken && (machine === lost || !isLeaving);
  };
  const machines = new Set(
    ofShape.flatMap(({ kind, object }) => (kind === "Machine" ? object : [])),
  );
  return [...machines].filter(isInUse).length > replicas;
}

/** Why Cluster API removed a Machine that the provider had not chosen, claimed or not. Nothing if it removed none. */
export function causeOfStrayRemoval(writes: RecordedWrite[]): Cause | undefined {
  const marked = new Set(writes.flatMap(({ mark, object }) => (mark ? object : [])));
  const removal = writes.findLast(
    ({ kind, deleted, actor, object }) =>
      kind === "Machine" && deleted && !["provider", "test"].includes(actor) && !marked.has(object),
  );
  const isFlawed =
    removal &&
    flawInScalingDown(
      writes.filter(({ at }) => at <= removal.at),
      removal.deployment,
    );
  return isFlawed ? causeOfLoss(writes, removal.object) : undefined;
}

export function causeOfLeak(writes: RecordedWrite[], machine: string | undefined): Cause {
  const { own, providerID, deployment, lastMark } = lifeOf(writes, machine);
  if (bindingsIn(writes).has(providerID ?? "")) {
    const flaw = flawInScalingDown(writes, deployment);
    return flaw ?? (lastMark?.mark === "added" ? "marked-not-scaled-down" : "never-released");
  }
  const last = own.findLast(({ actor }) => actor === "provider");
  const ofShape = writes.filter((each) => each.deployment === deployment);
  const dropped = causeOfDroppedLaunch(writes, ofShape);
  if (last && !dropped && failedToRecover(writes, last)) return "leaked-in-recovery";
  if (last?.refused === 409) {
    // Another launch may have taken it, and been abandoned.
    const isAlone = !writes.some(({ kind, deleted }) => kind === "NodeClaim" && deleted);
    return isAlone && followsSmoothTaking(writes, last)
      ? "leaked-after-own-conflict"
      : "leaked-after-conflict";
  }
  if (deployment && isReplacement(ofShape, machine)) return "replacement-unclaimed";
  // An abandoned launch would have leaked it with no crash.
  const isKilled = last && writes.some(({ killed, at }) => killed && at >= last.at);
  if (isKilled && dropped !== "launch-abandoned") return "leaked-after-crash";
  const made = ofShape.filter((each) => isMade(each) && each.actor !== "provider");
  return (
    flawInScalingUp(writes) ??
    causeOfSharing(writes) ??
    // A launch may have taken the replacement, and left its own Machine over.
    (deployment && made.length > scaledBy(ofShape).up ? "replacement-unclaimed" : dropped) ??
    "unknown"
  );
}

/** Whether a request failed after the Machine was taken, and then the provider's last try was refused. */
function failedToRecover(writes: RecordedWrite[], last: RecordedWrite): boolean {
  const isFailure = ({ replyLost, answered }: RecordedWrite): boolean =>
    Boolean(replyLost ?? answered);
  if (last.refused === 409) return Boolean(sinceTaking(writes, last)?.some(isFailure));
  // A write that a fault refuses never reaches the API server, so only the fault is on record.
  return (
    last.member === "added" &&
    writes.some(({ answered, at }) => answered && at > last.at && followsLostReply(writes, at))
  );
}

function isMade({ kind, created }: RecordedWrite): boolean {
  return kind === "Machine" && Boolean(created);
}

/** Whether Cluster API made this Machine when no new replica was waiting for one. */
function isReplacement(ofShape: RecordedWrite[], machine: string | undefined): boolean {
  let waiting = 0;
  for (const write of ofShape) {
    const { scaled, object, actor } = write;
    if (isMade(write) && object === machine) return waiting === 0 && actor !== "provider";
    const change = scaled ? scaled.to - scaled.from : -Number(isMade(write));
    waiting = Math.max(0, waiting + change);
  }
  return false;
}

/** Who deleted a NodeClaim that had no provider ID, and that was still there when a Machine was asked for. */
function causeOfDroppedLaunch(
  writes: RecordedWrite[],
  ofShape: RecordedWrite[],
): Cause | undefined {
  const asked =
    raisesIn(ofShape)[0] ?? ofShape.find((each) => isMade(each) && each.actor === "provider");
  if (!asked) return undefined;
  const isSettled = (claim: string): boolean =>
    writes.some(
      ({ object, providerID, gone, at }) =>
        object === claim && (providerID ?? (gone && at < asked.at)),
    );
  const dropped = writes.find(
    ({ kind, deleted, object }) => kind === "NodeClaim" && deleted && !isSettled(object),
  );
  return dropped && (dropped.actor === "provider" ? "launch-given-up" : "launch-abandoned");
}
