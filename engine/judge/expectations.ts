import { faultOfTest, faultOfViolation, type TestResult, type Violation } from "../results.ts";
import type { Entry, Expectations } from "./expectation-file.ts";

function describe({ expect, reason, link }: Entry): string {
  return `${expect === "flaky" ? "Flaky" : "Known failure"}: ${reason}${link ? ` (${link})` : ""}`;
}

/** Why not to run each known failure, by its name. */
export function knownFailures({ specs, scenarios }: Expectations): Record<string, string> {
  const entries = [...specs, ...scenarios].filter(({ expect }) => expect === "failure");
  return Object.fromEntries(entries.map((entry) => [entry.name, describe(entry)]));
}

/** A listed failure is no new one. An entry is `fixed` only if everything that it covers passed. */
export function expectedTests(
  tests: TestResult[],
  { specs, scenarios }: Expectations,
): TestResult[] {
  const entryOf = ({ scenario, name }: TestResult): Entry | undefined =>
    scenario === "core"
      ? specs.find((each) => each.name === name)
      : scenarios.find((each) => each.name === scenario);
  return tests.map((test) => {
    const entry = entryOf(test);
    if (!entry) return test;
    const isFixed =
      entry.expect === "failure" &&
      tests.every((other) => entryOf(other) !== entry || other.outcome === "passed");
    // An entry speaks of the provider, and excuses no fault of the rig's.
    const isKnown = test.outcome === "failed" && faultOfTest(test) === "provider";
    const outcome = isFixed ? "fixed" : isKnown ? "known-failure" : test.outcome;
    return { ...test, outcome, expected: describe(entry) };
  });
}

export function expectedViolations(
  violations: Violation[],
  { invariants }: Expectations,
): Violation[] {
  return violations.map((violation) => {
    const entry = invariants.find(({ name }) => name === violation.invariant);
    return entry && faultOfViolation(violation) === "provider"
      ? { ...violation, expected: describe(entry) }
      : violation;
  });
}
