// What one test's record shows by itself, before any expectation.
import type { Culprit } from "../../lib/errors.ts";
import { providerComponent } from "../../lib/stack/description.ts";
import type { Cause } from "../record/causes.ts";
import {
  type Circumstances,
  leastOutageSeconds,
  type TestError,
  type TestRecord,
  type ViolationRecord,
} from "../record/record.ts";
import type { Judgement, TestResult, Violation } from "../record/results.ts";
import { causeOfFailure, causeOfViolation } from "./causes/causes.ts";
import { withoutEarliersFindings } from "./earlier-provider.ts";
import { writesLeadingTo } from "./history.ts";

/** Why a finding is too weak to blame the provider for. A known bug may still explain it. */
export interface Doubt {
  fault: Culprit;
  reason: string;
  /** It holds only while nothing else is against the provider. */
  unlessRed?: true;
}

export type Finding<T extends Judgement> = T & { doubt?: Doubt };

/** One run of one test, with what was broken meanwhile. */
export interface JudgedTest {
  record: TestRecord;
  result: Finding<TestResult>;
  violations: Finding<Violation>[];
}

const aftermathSeconds = 120;

/** The writes to other Machines only bury the few that show these. */
const leaksOfOneMachine: Cause[] = [
  "never-released",
  "marked-not-scaled-down",
  "leaked-after-conflict",
  "leaked-after-own-conflict",
  "leaked-in-recovery",
  "leaked-after-crash",
  "launch-abandoned",
  "launch-given-up",
];

const rigBlameReasons: Partial<Record<Culprit, string>> = {
  rig: "The stack or the rig failed, which shows nothing about the provider.",
  host: "The host ran short of something, which shows nothing about the provider.",
};

const notWaitedOut: Doubt = {
  fault: "rig",
  reason:
    "The run did not wait out --leak-timeout here, so the provider might yet have collected the Machine. Run it again.",
  unlessRed: true,
};

/** A run is judged again after every test, and a record does not change. */
const remembered = new WeakMap<TestRecord, JudgedTest>();

export function judgeTest(record: TestRecord): JudgedTest {
  const judged =
    remembered.get(record) ??
    withoutEarliersFindings(asRecorded(record), record.control && asRecorded(record.control));
  remembered.set(record, judged);
  return judged;
}

function asRecorded(record: TestRecord): JudgedTest {
  const violations = record.violations.map((violation) => violationOf(violation, record));
  return { record, result: resultOf(record), violations };
}

function resultOf(record: TestRecord): Finding<TestResult> {
  const { scenario, name, round, subject, feature, seconds, startedAt, stack, seed, vacuous } =
    record;
  const { unsupported, fatal, evidence, reproduce, stalls, events, samples, loadPerCore } = record;
  const { ending, reason, errors, carried, soak, steps, shrunk } = record;
  return {
    ...{ scenario, name, round, outcome: ending === "ran" ? "passed" : ending, reason, seconds },
    ...(errors[0] && failureOf(errors[0], record)),
    ...{ subject, feature, startedAt, stack, seed, vacuous, unsupported, fatal },
    ...{ evidence, reproduce, stalls, events, samples, loadPerCore, soak, steps, shrunk },
    ...carried,
  };
}

function failureOf(error: TestError, test: TestRecord): Finding<Partial<TestResult>> {
  const { kind, at, repeatedError, unclaimed = [], culprit = culpritOfCheck(test) } = error;
  const blameReason = rigBlameReasons[culprit];
  const cause = culprit === "provider" ? causeOfFailure(error, test) : "unknown";
  // The violation has the evidence, and any doubt.
  const followsViolation = test.violations.some(
    (each) =>
      each.cause !== "exited" &&
      cause !== "unknown" &&
      !each.suspected &&
      !each.awaiting &&
      causeOfViolation(each, test) === cause,
  );
  const isLeak = unclaimed.length > 0 && leaksOfOneMachine.includes(cause);
  return {
    outcome: "failed",
    reason: test.errors.map(({ message }) => message).join("\n"),
    fault: culprit,
    cause,
    repeatedError,
    history:
      at && kind !== "violation" && !followsViolation
        ? writesLeadingTo(test.writes, at, isLeak ? withDroppedClaims(unclaimed, test) : undefined)
        : undefined,
    ...(blameReason && { blame: "rig", blameReason }),
    doubt: followsViolation ? undefined : doubtOf(error, kind === "timeout", cause, test),
  };
}

function violationOf(violation: ViolationRecord, test: TestRecord): Finding<Violation> {
  const { invariant, message, at, seconds, component, frames, suspected } = violation;
  const cause = causeOfViolation(violation, test);
  const ofCrash = component && (component === providerComponent ? "provider" : "rig");
  // The writes show these to be the provider's, whatever else went on.
  const isProven =
    !["unknown", "exited"].includes(cause) && invariant !== "slow-to-settle" && !suspected;
  return {
    ...{ invariant, message, cause, test: test.name, scenario: test.scenario, round: test.round },
    fault: violation.culprit ?? (ofCrash || culpritOfCheck(test)),
    ...{ at, seconds, component, frames, suspected },
    history: at ? writesLeadingTo(test.writes, at, involvedIn(violation, test)) : undefined,
    doubt: isProven ? undefined : doubtOf(violation, invariant === "slow-to-settle", cause, test),
    ...violation.carried,
  };
}

/** The objects whose writes explain a violation. Undefined for all. */
function involvedIn(
  { invariant, objects }: ViolationRecord,
  test: TestRecord,
): string[] | undefined {
  // The cause of a loss is in writes about other machines.
  if (invariant === "machine-lost") return undefined;
  return invariant === "machine-leaked" && objects ? withDroppedClaims(objects, test) : objects;
}

/** No provider ID ties a Machine to a NodeClaim that went in mid-launch. */
function withDroppedClaims(machines: string[], { writes }: TestRecord): string[] {
  const dropped = writes.filter(
    ({ kind, deleted, providerID }) => kind === "NodeClaim" && deleted && !providerID,
  );
  return [...machines, ...dropped.map(({ object }) => object)];
}

function culpritOfCheck({ subject, health }: TestRecord): Culprit {
  return subject === "platform" || health?.hasBrokenKubelet ? "rig" : "provider";
}

function doubtOf(
  { at, awaiting, suspected }: Circumstances & { suspected?: true },
  isTimeout: boolean,
  cause: Cause,
  test: TestRecord,
): Doubt | undefined {
  if (awaiting)
    return {
      fault: "rig",
      reason: `The next move was not the provider's. It was waiting for ${awaiting}.`,
    };
  if (suspected) return notWaitedOut;
  // A deadline stands still during an outage. With a cause, the provider had a move and the time to make it.
  if (!at || (isTimeout && cause !== "unknown")) return undefined;
  const outages = (test.health?.outages ?? []).filter(
    ({ from, to }) => from <= at && Date.parse(to) >= Date.parse(at) - aftermathSeconds * 1000,
  );
  const lengths = outages.map(({ from, to }) =>
    Math.round(Math.abs(Date.parse(to) - Date.parse(from)) / 1000),
  );
  const longest = Math.max(0, ...lengths);
  if (longest < leastOutageSeconds) return undefined;
  const what = outages[lengths.indexOf(longest)]?.what;
  return {
    fault: "host",
    reason: `Before this, ${what} was stalled for ${longest} s, which may have caused it.`,
  };
}

export function findingsOf({ result, violations }: JudgedTest): Finding<TestResult | Violation>[] {
  return [...(result.fault ? [result] : []), ...violations];
}

/** The test with each of its findings changed. */
export function withEachFinding(
  test: JudgedTest,
  change: <T extends Finding<TestResult | Violation>>(finding: T) => T,
): JudgedTest {
  const { record, result, violations } = test;
  return {
    record,
    result: result.fault ? change(result) : result,
    violations: violations.map(change),
  };
}

/** Whether it is held against the provider, with no doubt and no excuse. */
export function isEvidence({ fault, bug, doubt }: Finding<Judgement>): boolean {
  return fault === "provider" && !bug && !doubt;
}

/** Takes off the provider what is in doubt, unless a known bug explains it. */
export function withDoubtsSettled(tests: JudgedTest[]): JudgedTest[] {
  const isRed = tests.flatMap(findingsOf).some(isEvidence);
  return tests.map((test) =>
    withEachFinding(test, (finding) => {
      const { doubt, bug, fault } = finding;
      const holds = doubt && !bug && fault === "provider" && !(doubt.unlessRed && isRed);
      const settled = holds && { fault: doubt.fault, blame: "rig", blameReason: doubt.reason };
      return { ...finding, doubt: undefined, ...settled };
    }),
  );
}
