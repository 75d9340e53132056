import type { Scenario } from "./settings.ts";

export type Outcome = "passed" | "failed" | "known-failure" | "fixed" | "skipped" | "not-run";

export interface TestResult {
  scenario: Scenario;
  name: string;
  outcome: Outcome;
  seconds: number;
  reason?: string;
}

export interface Violation {
  invariant:
    "unique-provider-id" | "counts-agree" | "max-size" | "machine-lost" | "controller-crash";
  message: string;
  /** The test during which it was seen. */
  test?: string;
  /** The controller that crashed. */
  component?: string;
}

/** The steps in a node's life, in their usual order. */
export const phases = [
  "claimed",
  "machineCreated",
  "launched",
  "kubeletStarted",
  "registered",
  "initialized",
  "podRunning",
  "deleting",
  "gone",
] as const;
export type Phase = (typeof phases)[number];

export interface ScaleResult {
  nodes: number;
  outSeconds: number;
  inSeconds: number;
  /** When each step was seen, in seconds from the first pod. */
  perNode: { nodeClaim: string; seconds: Partial<Record<Phase, number>> }[];
}

/** What a test tells the runner beyond passing or failing. */
export interface TestFindings {
  violations?: Violation[];
  scale?: ScaleResult;
  /** Why the test was never started. */
  notRun?: string;
  /** What is wrong with the stack, where that and not the provider stopped the test. */
  rigFault?: string;
}
