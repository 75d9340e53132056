// Which findings the known bugs excuse, and which of those bugs are fixed.
import { matchesPattern } from "../../lib/pattern.ts";
import { type Bug, canonical, describeBug, namesTest } from "../record/bugs.ts";
import { type Place, testId } from "../record/record.ts";
import type { BugStatus } from "../record/report.ts";
import { isRealPass, type TestResult, type Violation } from "../record/results.ts";
import { soakScenario } from "../record/soak.ts";
import { findingsOf, type JudgedTest, withEachFinding } from "./findings.ts";

type Found = TestResult | Violation;

/** Only the provider's failures can be excused, and not its exit or one that ends the run. */
export function isExcusable(finding: Found): boolean {
  return (
    finding.fault === "provider" &&
    finding.cause !== "exited" &&
    !("fatal" in finding && finding.fatal)
  );
}

function lists(names: string[] | undefined, test: Place): boolean {
  return names?.some((name) => namesTest(name, test)) ?? false;
}

/** Whether a known bug that the test is not meant to show cut it short, so that it has shown nothing. */
export function isSpoiled(result: TestResult, bugs: Bug[]): boolean {
  const bug = bugs.find(({ name }) => name === result.bug);
  return bug !== undefined && !lists(bug.shownBy, result) && result.scenario !== soakScenario;
}

/** Whether it says nothing of how its tests fail. */
export function isWide({ causes, shownAs, message, invariants }: Bug): boolean {
  return !causes?.length && !shownAs?.length && message === undefined && !invariants;
}

export function covers(bug: Bug, finding: Found, test: Place): boolean {
  const { causes, shownBy, flakyIn, shownAs, invariants, message } = bug;
  const { cause = "unknown" } = finding;
  if (causes?.includes(cause)) return true;
  // The soak may force any timing, and so be any bug's own test.
  if (test.scenario === soakScenario && shownAs?.includes(cause)) return true;
  if (!lists(shownBy, test) && !lists(flakyIn, test)) return false;
  if (shownAs?.includes(cause) || isWide(bug)) return true;
  const matches = (text = ""): boolean =>
    message === undefined || matchesPattern(new RegExp(message, "s"), text);
  return "invariant" in finding
    ? Boolean(invariants?.map(canonical).includes(finding.invariant)) && matches(finding.message)
    : !invariants && message !== undefined && matches(finding.reason);
}

/** Of the names in its `shownBy`, those whose tests ran, and whether each run showed that the bug is gone. */
export function checksOf(bug: Bug, tests: JudgedTest[]): { name: string; hasPassed: boolean }[] {
  const isClean = ({ result, violations }: JudgedTest): boolean =>
    isRealPass(result) && !violations.some((each) => !bug.invariants || covers(bug, each, result));
  return (bug.shownBy ?? []).flatMap((name) => {
    const runs = tests.filter(({ record }) => namesTest(name, record));
    // A whole scenario has not passed while a test of it is missing.
    return runs.some(({ record }) => record.ending === "ran")
      ? { name, hasPassed: runs.every(isClean) }
      : [];
  });
}

function isFixed(bug: Bug, tests: JudgedTest[]): boolean {
  const checks = checksOf(bug, tests);
  return checks.length > 0 && checks.every(({ hasPassed }) => hasPassed);
}

/** A bug's `max` counts its failures in the whole run, or its violations in one run of one test. */
function tallyKey(bug: Bug, finding: Found, test: Place): string {
  return JSON.stringify([bug.name, "invariant" in finding && [testId(test), test.round]]);
}

export function withExcuses(
  tests: JudgedTest[],
  bugs: Bug[],
): { tests: JudgedTest[]; bugs: BugStatus[] } {
  const fixed = bugs.filter((bug) => isFixed(bug, tests));
  const living = bugs.filter((bug) => !fixed.includes(bug));
  const excusers = new Map<Found, Bug>();
  const tally = new Map<string, number>();
  for (const test of tests) {
    for (const finding of findingsOf(test).filter(isExcusable)) {
      const covering = living.filter((each) => covers(each, finding, test.record));
      // A test's own bug has the first claim.
      const bug = covering.find(({ shownBy }) => lists(shownBy, test.record)) ?? covering[0];
      if (!bug) continue;
      const key = tallyKey(bug, finding, test.record);
      excusers.set(finding, bug);
      tally.set(key, (tally.get(key) ?? 0) + 1);
    }
  }
  const excuse = <T extends Found>(finding: T, test: Place): T => {
    const bug = excusers.get(finding);
    if (!bug)
      return isExcusable(finding)
        ? { ...finding, excess: nearMiss(finding, test, fixed, living) }
        : finding;
    const count = tally.get(tallyKey(bug, finding, test)) ?? 0;
    if (count > (bug.max ?? Infinity))
      return {
        ...finding,
        excess: `There were ${count}, and the expectation file allows ${bug.max}.`,
      };
    const known = "outcome" in finding && { outcome: "known-failure" };
    return { ...finding, ...known, bug: bug.name, expected: describeBug(bug) };
  };
  const judged = tests.map((test): JudgedTest => {
    const gone = fixed.find((bug) => !bug.invariants && lists(bug.shownBy, test.record));
    return gone && isRealPass(test.result)
      ? { ...test, result: { ...test.result, outcome: "fixed", expected: describeBug(gone) } }
      : withEachFinding(test, (finding) => excuse(finding, test.record));
  });
  return { tests: judged, bugs: bugs.map((bug) => statusOf(bug, fixed.includes(bug), judged)) };
}

/** Why a bug that the reader may have in mind is no excuse. */
function nearMiss(finding: Found, test: Place, fixed: Bug[], living: Bug[]): string | undefined {
  const gone = fixed.find((bug) => covers(bug, finding, test));
  if (gone) return `The bug ${gone.name} does not excuse this: the tests that show it have passed.`;
  const own = living.find((bug) => !bug.invariants && lists(bug.shownBy, test));
  return own && `This test shows the bug ${own.name}, but not in this way.`;
}

function statusOf({ name, reason, link }: Bug, isGone: boolean, tests: JudgedTest[]): BugStatus {
  const failures = tests.filter(({ result }) => result.bug === name).length;
  const violations = tests
    .flatMap((test) => test.violations)
    .filter(({ bug }) => bug === name).length;
  const status = isGone ? "fixed" : failures + violations > 0 ? "seen" : "not seen";
  return { name, reason, link: link ?? undefined, status, failures, violations };
}

/** A warning for each entry that would hide a new bug. */
export function tooWide(bugs: Bug[]): string[] {
  return bugs.flatMap((bug) => {
    const { name, invariants, message, max, shownBy = [], flakyIn = [] } = bug;
    const isEverywhere = invariants && !(message ?? max) && [...shownBy, ...flakyIn].includes("*");
    const scope = isEverywhere
      ? `${invariants[0]} in every test`
      : isWide(bug) && "whatever goes wrong in its tests";
    return scope
      ? `The bug ${name} excuses ${scope}, so it would hide a new one. \`rig expect\` narrows it.`
      : [];
  });
}
