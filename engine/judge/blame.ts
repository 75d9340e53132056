// What the reruns of `--blame` say of each new failure and violation.
import type { Subject } from "../../lib/stack/description.ts";
import { type Reruns, testId, type TestRecord } from "../record/record.ts";
import { isPassing, type TestResult, type Violation } from "../record/results.ts";
import { attribute, type Count, type Counts, needsAnotherRound } from "./attribution.ts";
import { isEvidence, type JudgedTest, judgeTest, withEachFinding } from "./findings.ts";

type Found = TestResult | Violation;

function idOf(finding: Found): string {
  return testId(
    "invariant" in finding ? { scenario: finding.scenario, name: finding.test } : finding,
  );
}

/** A round counts if the test ran to a pass or to a failure of its provider's. */
function countIn(rounds: TestRecord[], finding: Found): Count {
  const answers = rounds
    .filter((record) => testId(record) === idOf(finding))
    .map(judgeTest)
    .filter(({ result }) => isPassing(result) || isEvidence(result))
    .map(({ result, violations }) =>
      "invariant" in finding
        ? violations.some(({ invariant }) => invariant === finding.invariant)
        : isEvidence(result),
    );
  return { failed: answers.filter(Boolean).length, of: answers.length };
}

function countsOf({ provider, control }: Reruns, finding: Found): Counts {
  return { provider: countIn(provider, finding), control: countIn(control, finding) };
}

/** The IDs of the tests for which another round could change the blame. */
export function testsToRerun(findings: Found[], reruns: Reruns): Set<string> {
  const open = findings
    .filter(isEvidence)
    .filter((each) => needsAnotherRound(countsOf(reruns, each), reruns.rounds));
  return new Set(open.map(idOf));
}

export function withBlame(tests: JudgedTest[], reruns: Reruns, subject: Subject): JudgedTest[] {
  return tests.map((test) =>
    withEachFinding(test, (finding) => {
      if (!isEvidence(finding)) return finding;
      const what = "invariant" in finding ? "violation" : "test";
      const origin = {
        spec: test.record.name,
        suite: reruns.suite,
        core: subject.karpenterVersion,
      };
      const isSpec = finding.scenario === "core" && what === "test";
      const found = attribute(countsOf(reruns, finding), what, isSpec ? origin : undefined);
      const blameReason = [found.blameReason, reruns.trouble].filter(Boolean).join(" ");
      return { ...finding, ...found, blameReason };
    }),
  );
}
