import type { Subject } from "../../lib/stack/description.ts";
import { testId } from "../record/record.ts";
import type { Comparison } from "../record/report.ts";
import { isFailing, isPassing, type TestResult, type Violation } from "../record/results.ts";
import type { ScaleResult } from "../record/scale.ts";
import { asFirstReported } from "../record/upgrade.ts";
import { lostFeatures } from "./features.ts";

/** What one provider showed. It has a scale result for each round that gave one. */
export interface Measured {
  subject: Subject;
  tests: TestResult[];
  violations: Violation[];
  scales: ScaleResult[];
}

function idsOf(tests: TestResult[], isChosen: (test: TestResult) => boolean): Set<string> {
  return new Set(tests.filter(isChosen).map(testId));
}

/** Marks how each test that ran compares with an earlier run. */
export function compared(tests: TestResult[], earlier: TestResult[] | undefined): TestResult[] {
  if (!earlier) return tests;
  const [failed, passed] = [idsOf(earlier, isFailing), idsOf(earlier, isPassing)];
  const changeOf = (test: TestResult): TestResult["change"] => {
    if (!isFailing(test) && !isPassing(test)) return undefined;
    if (failed.has(testId(test))) return isFailing(test) ? "still-failing" : "recovered";
    if (!passed.has(testId(test))) return "new";
    // A test that is known to fail now and then has not regressed by doing so.
    return test.outcome === "failed" ? "regression" : undefined;
  };
  return tests.map((test) => ({ ...test, change: changeOf(test) }));
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export function compare(before: Measured, after: Measured): Comparison {
  const { name, commit, sha256 } = before.subject;
  return {
    with: { name, commit, sha256 },
    violations: compareViolations(before, after),
    timings: compareTimings(before, after),
    lostFeatures: lostFeatures(before, after),
  };
}

function compareViolations(...sides: [Measured, Measured]): Comparison["violations"] {
  const ran = sides.map(({ tests }) => idsOf(tests, (test) => isPassing(test) || isFailing(test)));
  const isLumped = sides[0].violations.some(({ invariant }) => invariant === "counts-agree");
  const [before = [], after = []] = sides.map(({ violations }) =>
    violations
      .filter(({ scenario, test }) => ran.every((ids) => ids.has(testId({ scenario, name: test }))))
      .map(({ invariant }) => (isLumped ? asFirstReported(invariant) : invariant)),
  );
  return [...new Set([...before, ...after])].sort().map((invariant) => ({
    invariant,
    before: before.filter((each) => each === invariant).length,
    after: after.filter((each) => each === invariant).length,
  }));
}

function compareTimings(...sides: [Measured, Measured]): Comparison["timings"] {
  const all = sides.flatMap(({ tests }) => tests);
  const unpassed = idsOf(all, (test) => !isPassing(test));
  const passed = sides.map(({ tests }) => idsOf(tests, isPassing));
  const isShared = (test: TestResult): boolean =>
    !unpassed.has(testId(test)) && passed.every((ids) => ids.has(testId(test)));
  const nodes = sides[1].scales[0]?.nodes;
  const ofScale = (step: "outSeconds" | "halfSeconds" | "inSeconds") => (side: Measured) =>
    side.scales.flatMap((scale) => (scale.nodes === nodes ? (scale[step] ?? []) : []));
  const measures = {
    "Scale-out": ofScale("outSeconds"),
    "Scale-in to half": ofScale("halfSeconds"),
    "Scale-in to zero": ofScale("inSeconds"),
    "Tests that passed on both": ({ tests }: Measured): number[] => {
      const sums = new Map<number, number>();
      for (const { round = 1, seconds } of tests.filter(isShared))
        sums.set(round, (sums.get(round) ?? 0) + seconds);
      return [...sums.values()].map((sum) => Number(sum.toFixed(1)));
    },
  };
  return Object.entries(measures).flatMap(([what, measure]) => {
    const [before, after] = [measure(sides[0]), measure(sides[1])];
    const ratio = Number((median(after) / median(before)).toFixed(2));
    return Number.isFinite(ratio) ? { what, before, after, ratio } : [];
  });
}
