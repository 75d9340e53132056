import { median } from "../judge/baseline.ts";
import { isSpoiled, tooWide } from "../judge/expectations.ts";
import { leastOutageSeconds, testId } from "../record/record.ts";
import { type Comparison, describeSelection, type Report } from "../record/report.ts";
import { isFailing, type TestResult } from "../record/results.ts";
import { describeVersions } from "../record/versions.ts";
import { identityOf, tally } from "./report.ts";
import { saturationWarning } from "./scale.ts";
import { soakRemarks } from "./soak.ts";

/** What a reader should know beside the verdict, a sentence or two each. */
export function remarks(report: Report): string[] {
  const { subject, tests, timings, suite, shard, selection, control, warnings = [] } = report;
  const { upgradeFrom, versions } = report;
  const summed = Math.round(tests.reduce((sum, { seconds }) => sum + seconds, 0));
  const named = (label: string, chosen: (test: TestResult) => unknown): string | false => {
    const names = [...new Set(tests.filter(chosen).map(({ name }) => name))];
    const more = names.length > 5 ? `; and ${names.length - 5} more` : "";
    return names.length > 0 && `${label}: ${names.slice(0, 5).join("; ")}${more}.`;
  };
  const figures = [
    `${tally(report)}.`,
    suite && `Suite: ${suite}.`,
    versions && `Versions: ${describeVersions(versions)}.`,
    shard && `Shard ${shard.index} of ${shard.count}.`,
    timings.upSeconds && `Up in ${timings.upSeconds} s.`,
    timings.testSeconds && `Tested in ${timings.testSeconds} s, for ${summed} s of tests.`,
    timings.destroySeconds && `Destroyed in ${timings.destroySeconds} s.`,
  ];
  const fixed = (report.bugs ?? []).flatMap(({ name, status }) => (status === "fixed" ? name : []));
  const differences = control?.differences ?? [];
  return [
    subject.selfTest && "This run tested the rig's own reference provider, not your code.",
    upgradeFrom && `The upgrade is from ${nameOf(upgradeFrom)} to ${nameOf(subject)}.`,
    selection && `Covered: ${describeSelection(selection)}.`,
    ...[...subject.warnings, ...warnings, ...tooWide(report.record.bugs)].map(
      (warning) => `Warning: ${warning}`,
    ),
    figures.filter(Boolean).join(" "),
    ...soakRemarks(report),
    saturationWarning(report.scale),
    outageRemark(report),
    differences.length > 0 && `The control is not quite alike: ${differences.join("; ")}.`,
    ...comparisonRemarks(report),
    named("Regressions", ({ change }) => change === "regression"),
    named("Failing, and new", (test) => test.change === "new" && isFailing(test)),
    named("Recovered", ({ change }) => change === "recovered"),
    fixed.length > 0 && `Fixed, so \`rig expect\` can remove: ${fixed.join(", ")}.`,
    named("Cut short by a known bug that it is not meant to show, so not covered", (test) =>
      tests.every((run) => testId(run) !== testId(test) || isSpoiled(run, report.record.bugs)),
    ),
    named("Cut short by the earlier provider, so not covered", (test) =>
      tests.every((run) => testId(run) !== testId(test) || run.isEarliers),
    ),
    named("Passed without showing what it is named for", ({ vacuous }) => vacuous),
  ].filter((remark) => typeof remark === "string");
}

function nameOf(provider: Comparison["with"]): string {
  return [provider.name, ...identityOf(provider)].join(", ");
}

function outageRemark({ record }: Report): string | false {
  const longest = new Map<string, number>();
  for (const { what, from, to } of record.tests.flatMap(({ health }) => health?.outages ?? []))
    longest.set(what, Math.max(longest.get(what) ?? 0, Date.parse(to) - Date.parse(from)));
  const stalls = [...longest].flatMap(([what, ms]) =>
    ms >= leastOutageSeconds * 1000 ? `${what} for ${Math.round(ms / 1000)} s` : [],
  );
  return (
    stalls.length > 0 &&
    `Warning: the platform stalled, and deadlines stood still meanwhile: ${stalls.join(", ")}.`
  );
}

function comparisonRemarks({ comparison, subject }: Report): string[] {
  if (!comparison) return [];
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
    `Compared: before is ${nameOf(comparison.with)}; now is ${nameOf(subject)}.`,
    ...(comparison.otherVersions ?? []).map(
      (both) => `Warning: the two runs had ${both}, so a change may not be the provider's.`,
    ),
    `Violations in the tests that both ran: ${violations.join("; ") || "none in either"}.`,
    ...timings,
    ...(comparison.lostFeatures ?? []).map(
      (feature) => `Regression: ${feature} worked before, and no longer does.`,
    ),
  ];
}
