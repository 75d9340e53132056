import { median } from "../judge/baseline.ts";
import { isFailing, type TestResult } from "../record/results.ts";
import { describeSelection } from "../run/selection.ts";
import { identityOf, type Report, tally } from "./report.ts";
import { saturationWarning } from "./scale.ts";

/** The rig's own stacks keep two cores at about 10. The reference provider has timed out at 35. */
const overloadPerCore = 15;

/** What a reader should know beside the verdict, a sentence or two each. */
export function remarks(report: Report): string[] {
  const { subject, tests, timings, suite, shard, selection, control, warnings = [] } = report;
  const summed = Math.round(tests.reduce((sum, { seconds }) => sum + seconds, 0));
  const named = (label: string, chosen: (test: TestResult) => unknown): string | false => {
    const names = [...new Set(tests.filter(chosen).map(({ name }) => name))];
    const more = names.length > 5 ? `; and ${names.length - 5} more` : "";
    return names.length > 0 && `${label}: ${names.slice(0, 5).join("; ")}${more}.`;
  };
  const figures = [
    `${tally(report)}.`,
    suite && `Suite: ${suite}.`,
    shard && `Shard ${shard.index} of ${shard.count}.`,
    timings.upSeconds && `Up in ${timings.upSeconds} s.`,
    timings.testSeconds && `Tested in ${timings.testSeconds} s, for ${summed} s of tests.`,
    timings.destroySeconds && `Destroyed in ${timings.destroySeconds} s.`,
  ];
  const differences = control?.differences ?? [];
  return [
    subject.selfTest && "This run tested the rig's own reference provider, not your code.",
    selection && `Covered: ${describeSelection(selection)}.`,
    ...[...subject.warnings, ...warnings].map((warning) => `Warning: ${warning}`),
    figures.filter(Boolean).join(" "),
    saturationWarning(report.scale),
    report.verdict !== "pass" &&
      named(
        "Warning: the host was overloaded when these timed out, so check them with --blame",
        ({ loadPerCore = 0, outcome }) =>
          loadPerCore >= overloadPerCore && outcome !== "known-failure",
      ),
    ...excuses(report),
    differences.length > 0 && `The control is not quite alike: ${differences.join("; ")}.`,
    ...comparisonRemarks(report),
    named("Regressions", ({ change }) => change === "regression"),
    named("Failing, and new", (test) => test.change === "new" && isFailing(test)),
    named("Recovered", ({ change }) => change === "recovered"),
    named("Fixed, so the expectation file can drop", ({ outcome }) => outcome === "fixed"),
    named("Passed without showing what it is named for", ({ vacuous }) => vacuous),
  ].filter((remark) => typeof remark === "string");
}

/** A line for each entry of the expectation file that excused something, with how much. */
export function excuses({ tests, violations }: Report): string[] {
  const words = { "known-failure": "failure(s)", skipped: "test(s) not run" };
  const excused = [
    ...tests.flatMap(({ outcome, expected, reason }) =>
      expected && (outcome === "known-failure" || (outcome === "skipped" && reason === expected))
        ? `${words[outcome]}. ${expected}`
        : [],
    ),
    ...violations.flatMap(({ invariant, expected }) =>
      expected ? `violation(s) of ${invariant}. ${expected}` : [],
    ),
  ];
  const counts = new Map<string, number>();
  for (const text of excused) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].map(([text, count]) => `Excused: ${count} ${text}`);
}

function comparisonRemarks({ comparison, subject }: Report): string[] {
  if (!comparison) return [];
  const name = (side: typeof comparison.with): string =>
    [side.name, ...identityOf(side)].join(", ");
  const violations = comparison.violations.map(({ invariant, before, after }) => {
    const news = after === 0 ? ", gone" : before === 0 ? ", new" : "";
    return `${invariant} ${before} before, ${after} now${news}`;
  });
  const timings = comparison.timings.map(({ what, before, after, ratio }) => {
    const ratios = after.map((seconds, round) => seconds / (before[round] ?? NaN));
    const spread =
      before.length === after.length && after.length > 1
        ? `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)} over ${after.length} rounds`
        : "no spread is known";
    const [was, is] = [before, after].map((values) => Number(median(values).toFixed(1)));
    return `${what}: ${was} s before, ${is} s now, ${ratio} times (${spread}).`;
  });
  return [
    `Compared: before is ${name(comparison.with)}; now is ${name(subject)}.`,
    `Violations in the tests that both ran: ${violations.join("; ") || "none in either"}.`,
    ...timings,
    ...(comparison.lostFeatures ?? []).map(
      (feature) => `Regression: ${feature} worked before, and no longer does.`,
    ),
  ];
}
