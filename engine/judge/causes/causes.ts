import type { Cause } from "../../record/causes.ts";
import type { TestError, TestRecord, ViolationRecord } from "../../record/record.ts";
import type { RecordedWrite } from "../../record/writes.ts";
import { causeOfLeak, causeOfLoss, causeOfSharing, causeOfStrayRemoval } from "./machines.ts";
import { causeOfExcess, flawInScalingUp, raisesIn } from "./replicas.ts";

/** A check and an invariant see one change through different watches. */
const lagMs = 1000;

/** Core panics here as it forgets the second NodeClaim of a shared Machine. */
const panicOverSharedMachine = "panic-in-state.(*Cluster).cleanupNodeClaim";

function until<T extends { at?: string }>(time: string | undefined, events: T[], slackMs = 0): T[] {
  const end = time ? Date.parse(time) + slackMs : Infinity;
  return events.filter(({ at }) => !at || Date.parse(at) <= end);
}

export function causeOfViolation(violation: ViolationRecord, test: TestRecord): Cause {
  const { invariant, cause, at, objects: [object] = [] } = violation;
  const writes = until(at, test.writes);
  if (cause) return (cause === panicOverSharedMachine && causeOfSharing(writes)) || cause;
  const providerID = writes.findLast(
    (each) => each.object === object && each.providerID,
  )?.providerID;
  switch (invariant) {
    case "machine-lost":
      return causeOfLoss(test.writes, object);
    case "unique-provider-id":
      return (providerID && causeOfSharing(writes, providerID)) || "unknown";
    case "machine-leaked":
      return causeOfLeak(writes, object);
    case "max-size":
      return causeOfExcess(writes, object);
    case "node-orphaned": {
      const machine = writes.find(
        (each) => each.kind === "Machine" && providerID && each.providerID === providerID,
      );
      const own = writes.filter(
        (each) => each.kind !== "Machine" || !each.deleted || each.object === machine?.object,
      );
      return causeOfStrayRemoval(own) ?? "unknown";
    }
    default:
      return causeOfEarlierHarm(at, test, violation) ?? causeOfStall(writes, test);
  }
}

export function causeOfFailure(error: TestError, test: TestRecord): Cause {
  const { kind, at, unclaimed = [] } = error;
  if (kind === "exit") return "exited";
  const writes = until(at, test.writes);
  // A refusal is often only the end of something else.
  const [established, refusal] =
    error.cause === "launch-refused" ? [undefined, causeOfRefusal(writes)] : [error.cause];
  return (
    established ??
    causeOfEarlierHarm(at, test) ??
    (unclaimed.length > 0 ? causeOfLeak(writes, unclaimed[0]) : flawInScalingUp(writes)) ??
    refusal ??
    (kind === "timeout" ? causeOfStall(writes, test) : "unknown")
  );
}

function causeOfRefusal(writes: RecordedWrite[]): Cause {
  const last = writes.findLast(({ kind, actor }) => kind === "Machine" && actor === "provider");
  return last?.refused === 409 ? "leaked-after-conflict" : "launch-refused";
}

/** What follows a broken invariant is put down to it. */
function causeOfEarlierHarm(
  at: string | undefined,
  test: TestRecord,
  but?: ViolationRecord,
): Cause | undefined {
  const earlier = until(at, test.violations, lagMs).filter(
    (each) => each !== but && !(but && each.invariant === but.invariant),
  );
  const causes = earlier.map((each) => causeOfViolation(each, test));
  return causes.find((cause) => cause !== "unknown") ?? causeOfStrayRemoval(until(at, test.writes));
}

/** What the provider had left undone when time ran out. */
function causeOfStall(writes: RecordedWrite[], { stalls = [] }: TestRecord): Cause {
  const lastOf = (
    kind: string,
    isChosen: (write: RecordedWrite) => unknown,
  ): RecordedWrite | undefined => writes.findLast((each) => each.kind === kind && isChosen(each));
  // A stall is named as in "NodeClaim web-x7k2p".
  const stalled = stalls.map(({ name, step }) => ({ object: name.replace(" ", "/"), step }));
  for (const { object, step } of stalled) {
    const claim = lastOf("NodeClaim", (each) => each.object === object && !each.refused);
    if (!claim) continue;
    const machine = lastOf(
      "Machine",
      (each) => claim.providerID && each.providerID === claim.providerID,
    );
    if (step === "NodeClaim") {
      const since = lastOf("NodeClaim", (each) => each.object === object && each.created)?.at ?? "";
      const asked = [
        ...raisesIn(writes),
        ...writes.filter((each) => each.kind === "Machine" && each.actor === "provider"),
      ];
      return asked.some(({ at }) => at >= since) ? "launch-never-finished" : "launch-never-began";
    }
    if (step === "Machine" && !machine) return "unknown-provider-id";
    if (step !== "deletion" || !machine) continue;
    if (machine.gone) return "finalizer-kept";
    const release = lastOf(
      "Machine",
      (each) => each.object === machine.object && (each.mark ?? each.deleted),
    );
    if (!release) return "deletion-never-began";
    if (release.mark === "added") return "marked-not-scaled-down";
  }
  if (stalled.some(({ object }) => isHeldByProviderAlone(writes, object)))
    return "machine-finalizer-kept";
  const claims = writes.filter(({ kind }) => kind === "NodeClaim");
  if (claims.length === 0 && stalls.some(({ step }) => step === "scheduling"))
    return "nothing-offered";
  const isRefused =
    claims.some(({ deleted, actor }) => deleted && actor === "provider") &&
    !claims.some(({ providerID }) => providerID);
  return isRefused ? "launch-refused" : "unknown";
}

function isHeldByProviderAlone(writes: RecordedWrite[], machine: string): boolean {
  const changes = writes.filter(({ object, finalizer }) => object === machine && finalizer);
  return (
    changes.findLast(({ actor }) => actor === "provider")?.finalizer === "added" &&
    changes.findLast(({ actor }) => actor !== "provider")?.finalizer === "removed"
  );
}
