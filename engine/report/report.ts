import type { Culprit } from "../../lib/errors.ts";
import { shardOf } from "../../lib/settings/index.ts";
import type { StackDescription, Subject } from "../../lib/stack/description.ts";
import { suiteVersion, suiteWarnings } from "../../lib/toolchain/suite.ts";
import type { Comparison } from "../judge/baseline.ts";
import type { Feature } from "../judge/features.ts";
import type { ScaleResult, TestResult, Violation } from "../record/results.ts";
import type { Selection, SelectionSummary } from "../run/selection.ts";
import { historyInBrief } from "./history.ts";

export type Verdict = "pass" | "fail" | "error";

export interface Report {
  formatVersion: 1;
  verdict: Verdict;
  /** Whose fault it is that the run did not pass. */
  fault?: Culprit;
  subject: Subject;
  stack: string;
  startedAt: string;
  /** Which of core's suites ran, and from what release or checkout. */
  suite?: string;
  shard?: { index: number; count: number };
  /** Absent, as are the next four, in a report of an earlier release. */
  selection?: SelectionSummary;
  warnings?: string[];
  /** With `--blame`: what differs on the control's side, besides the provider. */
  control?: { differences: string[] };
  comparison?: Comparison;
  features?: Feature[];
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
    selection: selection && { ...selection.summary, ran: hasCore ? 0 : undefined },
    warnings: selection?.warnings,
    tests: [],
    violations: [],
    timings: { upSeconds: null, testSeconds: null, destroySeconds: null },
  };
}

/** What tells one build of a provider from another. */
export function identityOf({ commit, sha256 }: Pick<Subject, "commit" | "sha256">): string[] {
  return [
    commit ? [`commit ${commit}`] : [],
    sha256 ? [`sha256 ${sha256.slice(0, 12)}`] : [],
  ].flat();
}

/** The first line of every report: the verdict, and what it is a verdict on. */
export function headline({ verdict, subject }: Report): string {
  const facts = [`Karpenter ${subject.karpenterVersion}`, ...identityOf(subject)];
  const what = subject.selfTest ? `self-test of ${subject.name}` : subject.name;
  return `${verdict.toUpperCase()}: ${what} (${facts.join(", ")})`;
}

export function tally({ tests, violations }: Report): string {
  const outcomes = [...new Set(["passed", "failed", ...tests.map(({ outcome }) => outcome)])];
  const counts = outcomes.map(
    (kind) => `${tests.filter(({ outcome }) => outcome === kind).length} ${kind}`,
  );
  const excused = violations.filter(({ expected }) => expected).length;
  return [
    ...counts,
    `${violations.length} ${violations.length === 1 ? "violation" : "violations"}${excused > 0 ? ` (${excused} excused)` : ""}`,
  ].join(", ");
}

export function titleOf({ name, round }: Pick<TestResult, "name" | "round">): string {
  return round ? `${name} (round ${round})` : name;
}

/** A few words for a table. */
export function notesOn({ blame, change, vacuous, outcome, reason, expected }: TestResult): string {
  const why =
    outcome === "known-failure" ? expected : ["skipped", "not-run"].includes(outcome) && reason;
  return [why, blame && `blame: ${blame}`, change, vacuous && "vacuous"].filter(Boolean).join(", ");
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
    test.excess,
    vacuous,
    blame && `Blame: ${blame}. ${blameReason ?? ""}`,
    ...stalls
      .slice(0, shown)
      .map(({ name, step, detail }) => `${name} stalled at ${step}: ${detail}`),
    stalls.length > shown && `… and ${stalls.length - shown} more stalls in report.json`,
    historyInBrief(test.history),
    reproduce && seed && `Seed: ${seed}`,
    reproduce && `Reproduce: ${reproduce}`,
    evidence && `Evidence: ${evidence}`,
  ]
    .filter(Boolean)
    .join("\n");
}
