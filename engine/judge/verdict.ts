import { describeError, exitCodes, type Culprit, culpritOf, culprits } from "../../lib/errors.ts";
import type { Report, Verdict } from "../report/report.ts";
import {
  faultOfTest,
  faultOfViolation,
  type Findings,
  isFailing,
  isPassing,
  isRealPass,
  isRigCrash,
  type RunError,
  type TestResult,
} from "../record/results.ts";
import { featuresIn } from "./features.ts";

export function runErrorOf(error: unknown): RunError {
  return { fault: culpritOf(error), message: describeError(error) };
}

/** Of several faults, the one that decides. Evidence against the provider stands whatever else failed. */
export function gravest(found: (Culprit | undefined)[]): Culprit | undefined {
  return culprits.find((fault) => found.includes(fault));
}

function faultsIn({ tests, violations }: Findings): Culprit[] {
  return [
    ...tests.filter(({ outcome }) => outcome === "failed").map(faultOfTest),
    ...violations.filter(({ expected }) => !expected).map(faultOfViolation),
  ];
}

/** Whose fault it is that a run did not pass. Nothing if it passed. */
export function decidingFault({ tests, violations, error }: Findings): Culprit | undefined {
  // What ends a run may have caused its other failures, so they are no evidence.
  if (error) return error.fault;
  if (violations.some(isRigCrash)) return "rig";
  const fault = gravest(faultsIn({ tests, violations }));
  const hasRun = tests.some((test) => isPassing(test) || isFailing(test));
  const isComplete = hasRun && !tests.some(({ outcome }) => outcome === "not-run");
  return fault ?? (isComplete ? undefined : "rig");
}

/** A provider that nothing put to work has not passed, however the platform's tests went. */
export function unexercised(findings: Findings): RunError | undefined {
  const own = findings.tests.filter(({ subject }) => subject !== "platform");
  const hasWorked = (test: TestResult): boolean =>
    isFailing(test) ||
    isRealPass(test) ||
    (isPassing(test) && Boolean(test.samples?.some(([, , , machines]) => machines > 0)));
  if (own.length === 0 || own.some(hasWorked) || gravest(faultsIn(findings))) return undefined;
  const message =
    "No test exercised the provider: each of its tests was skipped, or passed vacuously.";
  return { fault: "rig", message };
}

export function verdictOf(fault: Culprit | undefined): { verdict: Verdict; fault?: Culprit } {
  return { verdict: !fault ? "pass" : fault === "provider" ? "fail" : "error", fault };
}

/** A report of an earlier release has only its verdict. */
export function faultOfReport({ verdict, fault }: Report): Culprit | undefined {
  return fault ?? ({ pass: undefined, fail: "provider", error: "rig" } as const)[verdict];
}

export function exitCodeOf(report: Report): number {
  return exitCodes[faultOfReport(report) ?? "ok"];
}

/** The report with these findings, and the verdict on them. */
export function withFindings(report: Report, findings: Findings): Report {
  const error = findings.error?.message;
  const specs = findings.tests.filter(
    (test) => test.scenario === "core" && (isPassing(test) || isFailing(test)),
  );
  const ran = report.selection?.total && new Set(specs.map(({ name }) => name)).size;
  const selection = report.selection && { ...report.selection, ran };
  const features = featuresIn(findings, report.comparison?.lostFeatures);
  return {
    ...report,
    ...findings,
    selection,
    features,
    error,
    ...verdictOf(decidingFault(findings)),
  };
}

/** The report of a run that this error ended. */
export function withError(report: Report, thrown: unknown): Report {
  const { fault, message } = runErrorOf(thrown);
  const messages = [...new Set([report.error ?? message, message])];
  return withFindings(report, { ...report, error: { fault, message: messages.join("\n") } });
}
