import {
  faultOfTest,
  faultOfViolation,
  type FeatureName,
  featureNames,
  type Findings,
  isFailing,
  isRealPass,
  type TestResult,
} from "../record/results.ts";

export interface Feature {
  name: FeatureName;
  status: "works" | "broken" | "unsupported" | "untested";
  reason: string;
  /** The tests that the status rests on. */
  tests: string[];
  /** It worked in the report, or on the provider, that this one is compared with. */
  change?: "regression";
}

/** The first pattern that matches a spec's name decides. */
const featuresOfSpecs: [RegExp, FeatureName][] = [
  [/^Drift NodePool Drift NodeRequirements/, "spot"],
  [/^Drift /, "drift"],
  [/^Expiration /, "expiry"],
  [/ Repair Policy /, "repair"],
  [/^StaticCapacity /, "static-capacity"],
  [/^Termination Emptiness /, "consolidation-by-deletion"],
  [/^NodeClaim StandaloneNodeClaim should (create|remove) /, "standalone-claims"],
];

function featureOf({ scenario, name, feature }: TestResult): FeatureName | undefined {
  return scenario === "core"
    ? featuresOfSpecs.find(([pattern]) => pattern.test(name))?.[1]
    : feature;
}

/** What the run's tests show of each feature. One failure outweighs any number of passes. */
export function featuresIn({ tests, violations }: Findings, lost: string[] = []): Feature[] {
  const broken = new Map(
    violations
      .filter((each) => faultOfViolation(each) === "provider")
      .reverse()
      .map(({ test, message }) => [test, message]),
  );
  const flawOf = (test: TestResult): string | undefined =>
    isFailing(test) && faultOfTest(test) === "provider"
      ? (test.reason ?? "It failed.")
      : broken.get(test.name);
  return featureNames.map((name) => {
    const own = tests.filter((test) => featureOf(test) === name);
    const by = (
      status: Feature["status"],
      shows: (test: TestResult) => unknown,
      why: (first: TestResult, count: number) => string,
    ): Feature | undefined => {
      const chosen = own.filter(shows);
      const names = [...new Set(chosen.map((test) => test.name))];
      const change = lost.includes(name) ? "regression" : undefined;
      return (
        chosen[0] && { name, status, reason: why(chosen[0], names.length), tests: names, change }
      );
    };
    return (
      // Other tests fail for want of it.
      by(
        "unsupported",
        ({ unsupported }) => unsupported,
        ({ reason = "" }) => reason,
      ) ??
      by("broken", flawOf, (test) => `${test.name}: ${flawOf(test)?.split("\n")[0]}`) ??
      by(
        "works",
        isRealPass,
        (test, count) => `Passed: ${test.name}${count > 1 ? `, and ${count - 1} more` : ""}.`,
      ) ??
      by("untested", Boolean, (test) => test.reason ?? test.vacuous ?? "Its test did not run.") ?? {
        name,
        status: "untested",
        reason: "No selected test covers it. `--tests features` does.",
        tests: [],
      }
    );
  });
}

function working(findings: Findings): FeatureName[] {
  return featuresIn(findings).flatMap(({ name, status }) => (status === "works" ? name : []));
}

/** The features that worked before, and are now seen not to. */
export function lostFeatures(before: Findings, after: Findings): FeatureName[] {
  const worked = working(before);
  return featuresIn(after).flatMap(({ name, status }) =>
    worked.includes(name) && ["broken", "unsupported"].includes(status) ? name : [],
  );
}

/** Losing a feature is a failure, and no skip. */
export function failingWhereLost(
  tests: TestResult[],
  baseline: Findings | undefined,
): TestResult[] {
  const worked = baseline ? working(baseline) : [];
  return tests.map((test) =>
    test.unsupported && test.outcome === "skipped" && test.feature && worked.includes(test.feature)
      ? {
          ...test,
          outcome: "failed",
          fault: "provider",
          reason: `It worked in the baseline. ${test.reason}`,
        }
      : test,
  );
}
