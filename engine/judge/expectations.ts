import {
  faultOfTest,
  faultOfViolation,
  isExit,
  isRealPass,
  type TestResult,
  type Violation,
} from "../record/results.ts";
import {
  canonical,
  type Entry,
  type Expectations,
  invariantNames,
} from "../record/expectation-file.ts";

/** Where something was seen. A report of an earlier release names no scenario for a violation. */
export interface Place {
  scenario?: string;
  test?: string;
}

export function describeEntry({ expect, reason, link }: Entry): string {
  return `${expect === "flaky" ? "Flaky" : "Known failure"}: ${reason}${link ? ` (${link})` : ""}`;
}

/** An entry's `tests` may name a test, or a whole scenario. */
export function appliesAt({ tests }: Entry, { scenario = "", test = "" }: Place): boolean {
  const names = [scenario, test].map(canonical);
  return !tests || tests.some((name) => names.includes(canonical(name)));
}

export function matchesMessage({ message: pattern }: Entry, message = ""): boolean {
  return !pattern || new RegExp(pattern, "s").test(message);
}

export function coversViolation(entry: Entry, violation: Violation): boolean {
  return (
    invariantNames(canonical(entry.name)).includes(violation.invariant) &&
    appliesAt(entry, violation) &&
    matchesMessage(entry, violation.message)
  );
}

/** Only the provider's failures can be excused, and not its exit or one that ends the run. */
export function isExcusableTest(test: TestResult): boolean {
  return faultOfTest(test) === "provider" && !test.fatal && !isExit(test.reason);
}

export function isExcusableViolation(violation: Violation): boolean {
  return faultOfViolation(violation) === "provider" && !isExit(violation.message);
}

/** Why not to run each known failure, by the name of its test or scenario. */
export function knownFailures({ specs, scenarios }: Expectations): Record<string, string> {
  const failures = (entries: Entry[]): Entry[] =>
    entries.filter((each) => each.expect === "failure");
  return Object.fromEntries([
    ...failures(specs).map((entry) => [entry.name, describeEntry(entry)] as const),
    ...failures(scenarios).flatMap((entry) =>
      (entry.tests ?? [entry.name]).map((name) => [name, describeEntry(entry)] as const),
    ),
  ]);
}

/** Counts things by an entry and a key. */
class Tally {
  private readonly counts = new Map<Entry, Map<string, number>>();

  add(entry: Entry, key = ""): void {
    const ofEntry = this.counts.get(entry) ?? new Map<string, number>();
    this.counts.set(entry, ofEntry.set(key, this.of(entry, key) + 1));
  }

  of(entry: Entry, key = ""): number {
    return this.counts.get(entry)?.get(key) ?? 0;
  }

  /** Says so if there are more than the entry allows. */
  excess(entry: Entry, key = ""): string | undefined {
    const count = this.of(entry, key);
    return count > (entry.max ?? Infinity)
      ? `There were ${count}, and the expectation file allows ${entry.max}.`
      : undefined;
  }
}

/** Marks listed failures as known. An entry is `fixed` only if every test that it covers passed. */
export function expectedTests(tests: TestResult[], expectations: Expectations): TestResult[] {
  const [failures, unpassed] = [new Tally(), new Tally()];
  const entries = tests.map((test) => {
    const { scenario, name, outcome, reason } = test;
    const listed = (scenario === "core" ? expectations.specs : expectations.scenarios).filter(
      (entry) =>
        entry.name === (scenario === "core" ? name : scenario) &&
        appliesAt(entry, { scenario, test: name }),
    );
    if (!isRealPass(test)) for (const entry of listed) unpassed.add(entry);
    if (outcome !== "failed") return listed[0];
    const entry = isExcusableTest(test)
      ? listed.find((each) => matchesMessage(each, reason))
      : undefined;
    if (entry) failures.add(entry);
    return entry;
  });
  return tests.map((test, index) => {
    const entry = entries[index];
    if (!entry) return test;
    const expected = describeEntry(entry);
    if (test.outcome === "failed") {
      const excess = failures.excess(entry);
      return excess ? { ...test, excess } : { ...test, outcome: "known-failure", expected };
    }
    const isFixed = entry.expect === "failure" && unpassed.of(entry) === 0;
    return { ...test, outcome: isFixed ? "fixed" : test.outcome, expected };
  });
}

/** An entry's `max` counts the violations in one run of one test. */
export function runOf({ test, round }: Violation): string {
  return `${round ?? 1} ${test}`;
}

export function expectedViolations(
  violations: Violation[],
  { invariants }: Expectations,
): Violation[] {
  const tally = new Tally();
  const entries = violations.map((violation) => {
    const entry = invariants.find((each) => coversViolation(each, violation));
    if (!entry || !isExcusableViolation(violation)) return undefined;
    tally.add(entry, runOf(violation));
    return entry;
  });
  return violations.map((violation, index) => {
    const entry = entries[index];
    if (!entry) return violation;
    const excess = tally.excess(entry, runOf(violation));
    return excess ? { ...violation, excess } : { ...violation, expected: describeEntry(entry) };
  });
}

/** A warning for each entry that would hide a new bug of its kind. */
export function tooWide({ invariants }: Expectations): string[] {
  return invariants
    .filter(({ tests, message, max }) => !(tests ?? message ?? max))
    .map(
      ({ name }) =>
        `The expectation file excuses ${name} in every test and any number, so it would hide a new bug. \`rig expect\` narrows it.`,
    );
}
