import { type Feature, type FeatureName, featureNames } from "../record/features.ts";
import { testId } from "../record/record.ts";
import type { Report } from "../record/report.ts";
import { isFailing, isRealPass, type TestResult } from "../record/results.ts";
import { factsOfSpec } from "../suite/spec-facts.ts";
import type { JudgedTest } from "./findings.ts";

type Findings = Pick<Report, "tests" | "violations">;

function featureOf({ scenario, name, feature }: TestResult): FeatureName | undefined {
  return scenario === "core" ? factsOfSpec(name).feature : feature;
}

/** What the run's tests show of each feature. One failure outweighs any number of passes. */
export function featuresIn({ tests, violations }: Findings, lost: string[] = []): Feature[] {
  const broken = new Map(
    violations
      .filter((each) => each.fault === "provider")
      .reverse()
      .map(({ scenario, test, message }) => [testId({ scenario, name: test }), message]),
  );
  const flawOf = (test: TestResult): string | undefined =>
    isFailing(test) && test.fault === "provider"
      ? (test.reason ?? "It failed.")
      : broken.get(testId(test));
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
      // Unsupported outranks broken.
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
        reason: "No selected test covers it. `--tests features,contract` does.",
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
export function failingWhereLost(tests: JudgedTest[], earlier: Findings): JudgedTest[] {
  const worked = working(earlier);
  return tests.map((test) => {
    const { unsupported, outcome, feature, reason } = test.result;
    if (!unsupported || outcome !== "skipped" || !feature || !worked.includes(feature)) return test;
    const failure = { outcome: "failed", fault: "provider", cause: "unknown" } as const;
    return {
      ...test,
      result: { ...test.result, ...failure, reason: `It worked in the baseline. ${reason}` },
    };
  });
}
