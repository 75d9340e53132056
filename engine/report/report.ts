import type { Fault } from "../../lib/errors.ts";
import { shardOf } from "../../lib/settings/index.ts";
import type { StackDescription, Subject } from "../../lib/stack/description.ts";
import { suiteVersion, suiteWarnings } from "../../lib/toolchain/suite.ts";
import { isFailing, type ScaleResult, type TestResult, type Violation } from "../results.ts";
import type { Selection } from "../run/selection.ts";
import { saturationWarning } from "./scale.ts";

export type Verdict = "pass" | "fail" | "error";

export interface Report {
  formatVersion: 1;
  verdict: Verdict;
  /** Whose fault it is that the run did not pass. */
  fault?: Fault;
  subject: Subject;
  stack: string;
  startedAt: string;
  /** Which of core's suites ran, and from what release or checkout. */
  suite?: string;
  shard?: { index: number; count: number };
  /** Why the run ended early. */
  error?: string;
  tests: TestResult[];
  violations: Violation[];
  scale?: ScaleResult;
  /** Null for a step that was not part of the command. */
  timings: Record<"upSeconds" | "testSeconds" | "destroySeconds", number | null>;
}

const platformOnly: Subject = {
  name: "the platform alone",
  source: "built-in",
  karpenterVersion: "none",
  selfTest: true,
  warnings: [],
};

/** The report of a run that has yet to find anything. */
export function newReport(
  {
    stack,
    settings,
    subject = platformOnly,
  }: Pick<StackDescription, "stack" | "settings" | "subject">,
  selection?: Selection,
): Report {
  const hasCore = Boolean(selection?.core);
  const warnings = [...subject.warnings, ...(hasCore ? suiteWarnings(settings, subject) : [])];
  const source = settings.coreDir ?? suiteVersion(settings, subject);
  return {
    formatVersion: 1,
    verdict: "error",
    subject: { ...subject, warnings },
    stack,
    startedAt: new Date().toISOString(),
    suite: hasCore ? `${settings.suite} of ${source}` : undefined,
    shard: shardOf(settings),
    tests: [],
    violations: [],
    timings: { upSeconds: null, testSeconds: null, destroySeconds: null },
  };
}

/** The first line of every report: the verdict, and what it is a verdict on. */
export function headline({ verdict, subject }: Report): string {
  const facts = [
    `Karpenter ${subject.karpenterVersion}`,
    subject.commit && `commit ${subject.commit}`,
    subject.sha256 && `sha256 ${subject.sha256.slice(0, 12)}`,
  ];
  const what = subject.selfTest ? `self-test of ${subject.name}` : subject.name;
  return `${verdict.toUpperCase()}: ${what} (${facts.filter(Boolean).join(", ")})`;
}

export function tally({ tests, violations }: Report): string {
  const outcomes = [...new Set(["passed", "failed", ...tests.map(({ outcome }) => outcome)])];
  const counts = outcomes.map(
    (kind) => `${tests.filter(({ outcome }) => outcome === kind).length} ${kind}`,
  );
  return [
    ...counts,
    `${violations.length} ${violations.length === 1 ? "violation" : "violations"}`,
  ].join(", ");
}

/** What a reader should know beside the verdict, a sentence or two each. */
export function remarks(report: Report): string[] {
  const { subject, tests, violations, timings, suite, shard } = report;
  const summed = Math.round(tests.reduce((sum, { seconds }) => sum + seconds, 0));
  const named = (label: string, chosen: (test: TestResult) => unknown): string | false => {
    const names = [...new Set(tests.filter(chosen).map(({ name }) => name))];
    const more = names.length > 5 ? `; and ${names.length - 5} more` : "";
    return names.length > 0 && `${label}: ${names.slice(0, 5).join("; ")}${more}.`;
  };
  const allowed = violations.flatMap(({ invariant, expected }) =>
    expected ? `${invariant} was broken, as expected. ${expected}` : [],
  );
  const figures = [
    `${tally(report)}.`,
    suite && `Suite: ${suite}.`,
    shard && `Shard ${shard.index} of ${shard.count}.`,
    timings.upSeconds && `Up in ${timings.upSeconds} s.`,
    timings.testSeconds && `Tested in ${timings.testSeconds} s, for ${summed} s of tests.`,
    timings.destroySeconds && `Destroyed in ${timings.destroySeconds} s.`,
  ];
  return [
    subject.selfTest && "This run tested the rig's own reference provider, not your code.",
    ...subject.warnings.map((warning) => `Warning: ${warning}`),
    figures.filter(Boolean).join(" "),
    saturationWarning(report.scale),
    ...new Set(allowed),
    named("Regressions since the earlier report", ({ change }) => change === "regression"),
    named(
      "Failing, and new since the earlier report",
      (test) => test.change === "new" && isFailing(test),
    ),
    named("Fixed, so the expectation file can drop", ({ outcome }) => outcome === "fixed"),
    named("Passed without showing anything", ({ vacuous }) => vacuous),
  ].filter((remark) => remark !== false);
}

export function titleOf({ name, round }: Pick<TestResult, "name" | "round">): string {
  return round ? `${name} (round ${round})` : name;
}

/** A few words for a table. */
export function notesOn({ blame, change, vacuous }: TestResult): string {
  return [blame && `blame: ${blame}`, change, vacuous && "vacuous"].filter(Boolean).join(", ");
}

/** All that the report has to say of one test. */
export function detailOf(test: TestResult): string {
  const {
    reason,
    expected,
    vacuous,
    blame,
    blameReason,
    stalls = [],
    seed,
    reproduce,
    evidence,
  } = test;
  const shown = 5;
  return [
    reason,
    expected !== reason && expected,
    vacuous,
    blame && `Blame: ${blame}. ${blameReason ?? ""}`,
    ...stalls
      .slice(0, shown)
      .map(({ name, step, detail }) => `${name} stalled at ${step}: ${detail}`),
    stalls.length > shown && `… and ${stalls.length - shown} more stalled nodes in report.json`,
    reproduce && seed && `Seed: ${seed}`,
    reproduce && `Reproduce: ${reproduce}`,
    evidence && `Evidence: ${evidence}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** What went wrong, an entry for each. One bug can cause hundreds of violations, so only the first are listed. */
export function problems({
  error,
  tests,
  violations,
}: Report): { title: string; detail: string }[] {
  const shown = 10;
  const unexpected = violations.filter(({ expected }) => !expected);
  const invariants = [...new Set(unexpected.map(({ invariant }) => invariant))].map((invariant) => {
    const messages = unexpected
      .filter((each) => each.invariant === invariant)
      .map(({ message }) => message);
    const more =
      messages.length > shown ? [`… and ${messages.length - shown} more in report.json`] : [];
    return {
      title: `Broken invariant: ${invariant}`,
      detail: [...messages.slice(0, shown), ...more].join("\n"),
    };
  });
  const failures = tests
    .filter(({ outcome }) => outcome === "failed")
    .map((test) => ({
      title: `Failed: ${test.scenario}: ${titleOf(test)}`,
      detail: detailOf(test),
    }));
  return [
    ...(error ? [{ title: "The run ended early", detail: error }] : []),
    ...invariants,
    ...failures,
  ];
}
