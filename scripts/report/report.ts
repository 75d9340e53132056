import { providerComponent, type Subject } from "../../lib/description.ts";
import { exitCodes } from "../../lib/errors.ts";
import type { ScaleResult, TestResult, Violation } from "../../lib/results.ts";

export type Verdict = "pass" | "fail" | "error";

export interface Report {
  formatVersion: 1;
  verdict: Verdict;
  subject: Subject;
  stack: string;
  startedAt: string;
  /** Why the run ended early. */
  error?: string;
  tests: TestResult[];
  violations: Violation[];
  scale?: ScaleResult;
  /** Null for a step that was not part of the command. */
  timings: { upSeconds: number | null; destroySeconds: number | null };
}

export function newReport(stack: string, subject: Subject, verdict: Verdict): Report {
  return {
    formatVersion: 1,
    verdict,
    subject,
    stack,
    startedAt: new Date().toISOString(),
    tests: [],
    violations: [],
    timings: { upSeconds: null, destroySeconds: null },
  };
}

/** A provider cannot be judged in a world that broke, and a run with no pass in it is no pass. */
export function verdictOf({
  tests,
  violations,
  error,
}: Pick<Report, "tests" | "violations" | "error">): Verdict {
  const rigCrashed = violations.some(
    ({ component }) => component && component !== providerComponent,
  );
  if (error !== undefined || rigCrashed) return "error";
  const outcomes = new Set(tests.map(({ outcome }) => outcome));
  if (violations.length > 0 || outcomes.has("failed")) return "fail";
  return outcomes.has("passed") && !outcomes.has("not-run") ? "pass" : "error";
}

export function exitCodeOf(verdict: Verdict): number {
  return { pass: exitCodes.ok, fail: exitCodes.providerFailed, error: exitCodes.rigFailed }[
    verdict
  ];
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

/** What went wrong, one entry each, with the flood that one bug can cause cut short. */
export function problems({
  error,
  tests,
  violations,
}: Report): { title: string; detail: string }[] {
  const shown = 10;
  const invariants = [...new Set(violations.map(({ invariant }) => invariant))].map((invariant) => {
    const messages = violations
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
    .map(({ scenario, name, reason = "" }) => ({
      title: `Failed: ${scenario}: ${name}`,
      detail: reason,
    }));
  return [
    ...(error ? [{ title: "The run ended early", detail: error }] : []),
    ...invariants,
    ...failures,
  ];
}
