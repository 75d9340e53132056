// What the judge makes of a record.
import type { Culprit } from "../../lib/errors.ts";
import type { Scenario } from "../../lib/settings/index.ts";
import type { Cause } from "./causes.ts";
import type { Blame, Change, Invariant, Observations } from "./record.ts";
import type { Write } from "./writes.ts";

export const outcomes = [
  "passed",
  "failed",
  "known-failure",
  "fixed",
  "skipped",
  "not-run",
] as const;
export type Outcome = (typeof outcomes)[number];

/** What is said alike of a test's failure and of a violation. */
export interface Judgement {
  /** Whose fault it is. */
  fault?: Culprit;
  cause?: Cause;
  /** The writes that led to it. */
  history?: Write[];
  /** The name of the known bug that covers it, and that in words. */
  bug?: string;
  expected?: string;
  /** Why a bug that comes close does not cover it. */
  excess?: string;
  blame?: Blame;
  blameReason?: string;
}

export interface TestResult extends Observations, Judgement {
  outcome: Outcome;
  reason?: string;
  /** What the provider kept logging as time ran out. */
  repeatedError?: string;
  /** The invariants that were broken while it ran, and whether all of that is known. */
  broke?: { invariants: Invariant[]; areKnown: boolean };
  /** The earlier provider of an upgrade cut it short. */
  isEarliers?: true;
  /** How it compares with an earlier report. */
  change?: Change;
}

export interface Violation extends Judgement {
  invariant: Invariant;
  message: string;
  /** The test during which it was seen. */
  test: string;
  scenario: Scenario;
  round?: number;
  /** When it was first seen. */
  at?: string;
  seconds?: number;
  component?: string;
  frames?: string[];
  /** A leak for which the rig did not wait out `--leak-timeout`. */
  suspected?: true;
}

export function isFailing({ outcome }: TestResult): boolean {
  return outcome === "failed" || outcome === "known-failure";
}

export function isPassing({ outcome }: TestResult): boolean {
  return outcome === "passed" || outcome === "fixed";
}

export function isRealPass(test: TestResult): boolean {
  return isPassing(test) && !test.vacuous;
}
