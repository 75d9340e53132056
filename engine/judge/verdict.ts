import { type Culprit, culprits, exitCodes } from "../../lib/errors.ts";
import { upgradeScenario } from "../../lib/settings/index.ts";
import { providerComponent } from "../../lib/stack/description.ts";
import { learnersThatFailed, type RunError } from "../record/record.ts";
import type { Report, Verdict } from "../record/report.ts";
import { isFailing, isPassing, isRealPass, type TestResult } from "../record/results.ts";
import { findingsOf, type JudgedTest } from "./findings.ts";

/** Of several culprits, the one that decides. Evidence against the provider stands whatever else failed. */
export function gravest(found: (Culprit | undefined)[]): Culprit | undefined {
  return culprits.find((culprit) => found.includes(culprit));
}

/** Whose fault it is that a run, or any shard of it, failed. */
export function culpritIn(tests: JudgedTest[], errors: RunError[]): Culprit | undefined {
  const shards = new Set([
    ...tests.map(({ record }) => record.shard),
    ...errors.map(({ shard }) => shard),
  ]);
  return gravest(
    [...shards].map((shard) => {
      const own = tests.filter(({ record }) => record.shard === shard);
      const hasPlatformCrashed = own.some(({ violations }) =>
        violations.some(({ component = providerComponent }) => component !== providerComponent),
      );
      // What ends a run may have caused its other failures, so they are no evidence.
      const ending = errors.findLast((each) => each.shard === shard)?.fault;
      if (ending ?? hasPlatformCrashed) return ending ?? "rig";
      return gravest(own.flatMap(findingsOf).map(({ fault, bug }) => (bug ? undefined : fault)));
    }),
  );
}

/** Why a run in which nothing failed is no pass, if it is not. */
export function shortfall(tests: JudgedTest[], hasProvider: boolean): string | undefined {
  const results = tests.map(({ result }) => result);
  const [learner] = learnersThatFailed(tests.map(({ record }) => record));
  if (learner)
    return `"${learner.name}" failed, so none of the tests that are learned from it ran.`;
  const missing = results.filter(({ outcome }) => outcome === "not-run").length;
  if (missing > 0) return `${missing} test(s) did not run.`;
  const upgrades = results.filter(({ scenario }) => scenario === upgradeScenario);
  if (upgrades.length > 0 && upgrades.every(({ isEarliers }) => isEarliers))
    return `No upgrade was tested. ${upgrades[0]?.reason}`;
  const own = results.filter(({ subject }) => subject !== "platform");
  const hasWorked = (test: TestResult): boolean =>
    isFailing(test) ||
    isRealPass(test) ||
    (isPassing(test) && Boolean(test.samples?.some(([, , , machines]) => machines > 0)));
  if (hasProvider && own.length > 0 && !own.some(hasWorked))
    return "No test exercised the provider: each of its tests was skipped, or passed vacuously.";
  return results.some((test) => isPassing(test) || isFailing(test)) ? undefined : "No test ran.";
}

export function verdictOf(fault: Culprit | undefined): { verdict: Verdict; fault?: Culprit } {
  return { verdict: !fault ? "pass" : fault === "provider" ? "fail" : "error", fault };
}

export function exitCodeOf({ fault }: Pick<Report, "fault">): number {
  return exitCodes[fault ?? "ok"];
}
