// In an upgrade two providers take turns, and only one is under test.
import { factsOfCause } from "../record/causes.ts";
import type { TestResult, Violation } from "../record/results.ts";
import { hadEarlierAt, isBeforeUpgrade } from "../record/writes.ts";
import type { JudgedTest } from "./findings.ts";
import { patternOf } from "./message-pattern.ts";

/** Findings with no known cause are of one kind only if they say the same. */
function kindOf(finding: TestResult | Violation): string {
  const { cause = "unknown" } = finding;
  if (cause !== "unknown") return cause;
  return patternOf(("invariant" in finding ? finding.message : finding.reason) ?? "");
}

/**
 * Takes off the provider under test what came about before it ran, what the earlier one also does
 * in the control, and the earlier one's races after a rollback. A test that one of these ended is skipped.
 */
export function withoutEarliersFindings(test: JudgedTest, control?: JudgedTest): JudgedTest {
  const { record, result, violations } = test;
  if (!record.writes.some(({ replacedBy }) => replacedBy)) return test;
  const known = [
    ...(control ? [control.result, ...control.violations] : []),
    ...violations.filter(({ at }) => isBeforeUpgrade(record.writes, at)),
  ].flatMap((finding) => (finding.fault === "provider" ? kindOf(finding) : []));
  const isEarliers = (finding: TestResult | Violation, at?: string): boolean =>
    finding.fault === "provider" &&
    (isBeforeUpgrade(record.writes, at) ||
      known.includes(kindOf(finding)) ||
      (hadEarlierAt(record.writes, at) &&
        Boolean(factsOfCause(finding.cause ?? "unknown").isRace)));

  const kept = violations.filter((each) => !isEarliers(each, each.at));
  if (!isEarliers(result, record.errors[0]?.at)) return { ...test, violations: kept };
  const { scenario, name, round, seconds, startedAt, stack, evidence, reproduce, samples } = result;
  const cause = result.cause === "unknown" ? "" : ` (${result.cause})`;
  return {
    record,
    violations: kept,
    result: {
      ...{ scenario, name, round, seconds, startedAt, stack, evidence, reproduce, samples },
      outcome: "skipped",
      isEarliers: true,
      cause: result.cause,
      reason: `The earlier provider fails this by itself${cause}: ${result.reason}`,
    },
  };
}
