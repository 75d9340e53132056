import { type Report } from "../record/report.ts";
import type { TestResult, Violation } from "../record/results.ts";
import { clockTime, type Write } from "../record/writes.ts";
import { historyInBrief } from "./history.ts";
import { causeLine, detailOf, titleOf } from "./report.ts";
import { stepsInBrief } from "./soak.ts";

export interface Problem {
  title: string;
  detail: string;
  history?: Write[];
  /** A folder, relative to the report. */
  evidence?: string;
}

/** One bug can cause hundreds of violations, so only the first are listed. */
const shown = 10;

/** What went wrong, an entry for each. */
export function problems({ error, tests, violations }: Report): Problem[] {
  const unexpected = violations.filter(({ expected }) => !expected);
  const kinds = new Map<string, Violation[]>();
  for (const violation of unexpected) {
    const key = [violation.invariant, violation.cause, violation.fault].join();
    kinds.set(key, [...(kinds.get(key) ?? []), violation]);
  }
  const invariants = [...kinds.values()].map((broken) => brokenInvariant(broken, tests));
  const failures = tests
    .filter(({ outcome }) => outcome === "failed")
    .map((test) => ({
      title: `Failed: ${test.scenario}: ${titleOf(test)}`,
      detail: detailOf(test),
      history: test.history,
      evidence: test.evidence,
    }));
  return [
    ...(error ? [{ title: "The run could not be completed", detail: error }] : []),
    ...invariants,
    ...failures,
  ];
}

export function happenedDuring(
  violation: Violation,
  { scenario, name, round }: TestResult,
): boolean {
  return violation.scenario === scenario && violation.test === name && violation.round === round;
}

/** The history, the evidence and the command are those of the first violation. */
function brokenInvariant(broken: Violation[], tests: TestResult[]): Problem {
  const [first] = broken as [Violation];
  const test: Partial<TestResult> = tests.find((each) => happenedDuring(first, each)) ?? {};
  const { evidence, reproduce, events = [] } = test;
  const notes = broken.flatMap(({ test, excess, blame, blameReason }) =>
    test
      ? [`During: ${test}.`, excess, blame && `Blame: ${blame}. ${blameReason}`]
          .filter(Boolean)
          .join(" ")
      : [],
  );
  const lines = [
    ...broken.slice(0, shown).map(describeViolation),
    broken.length > shown && `… and ${broken.length - shown} more in report.json`,
    ...[...new Set(notes)].slice(0, shown),
    ...(first.invariant === "slow-to-settle" ? events : []).map(
      (event) => `Karpenter says: ${event}`,
    ),
    causeLine(first),
    historyInBrief(first.history),
    test.outcome !== "failed" && stepsInBrief(test),
    reproduce && `Reproduce: ${reproduce}`,
    evidence && `Evidence: ${evidence}`,
  ];
  return {
    title: `Broken invariant: ${first.invariant}`,
    detail: lines.filter(Boolean).join("\n"),
    history: first.history,
    evidence,
  };
}

function describeViolation({ message, at, seconds, frames = [], suspected }: Violation): string {
  const lasting = seconds === undefined ? "" : `, for ${seconds} s`;
  const when = at ? ` (At ${clockTime(at)}${lasting}.)` : "";
  const doubt = suspected ? " The run did not wait out --leak-timeout for it." : "";
  return [`${message}${when}${doubt}`, ...frames].join("\n  ");
}
