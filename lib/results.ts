import type { Scenario } from "./settings/index.ts";
import { providerComponent } from "./stack/description.ts";
import type { Job } from "./suite/schedule.ts";

export const outcomes = [
  "passed",
  "failed",
  "known-failure",
  "fixed",
  "skipped",
  "not-run",
] as const;
export type Outcome = (typeof outcomes)[number];

export type Blame = "provider" | "core-version" | "rig" | "unknown";

export const invariants = [
  "unique-provider-id",
  "counts-agree",
  "max-size",
  "machine-lost",
  "controller-crash",
] as const;

/** Where a node that was on its way had got to. */
export interface Stall {
  name: string;
  step: "NodeClaim" | "Machine" | "hollow kubelet" | "registration" | "initialisation";
  detail: string;
}

/** Seconds from the test's start, then pods, NodeClaims, Machines and Nodes. */
export type Sample = [number, number, number, number, number];

/** What is known of a test beyond its outcome. */
export interface Observations {
  seconds: number;
  /** The stack that it ran on. */
  stack?: string;
  seed?: number;
  /** Why its pass shows nothing. */
  vacuous?: string;
  /** A folder of logs and objects, relative to the report. */
  evidence?: string;
  stalls?: Stall[];
  samples?: Sample[];
}

export interface TestResult extends Observations {
  scenario: Scenario;
  name: string;
  outcome: Outcome;
  reason?: string;
  /** From 1, where the tests were repeated. */
  round?: number;
  /** The entry of the expectation file that covers it. */
  expected?: string;
  blame?: Blame;
  blameReason?: string;
  /** A command that runs it again. */
  reproduce?: string;
  /** How it compares with an earlier report. */
  change?: "regression" | "new" | "recovered" | "still-failing";
}

export function isFailing({ outcome }: TestResult): boolean {
  return outcome === "failed" || outcome === "known-failure";
}

export function isPassing({ outcome }: TestResult): boolean {
  return outcome === "passed" || outcome === "fixed";
}

/** Below a report's folder, each test has a folder here. */
export const evidenceFolder = "logs/tests";

export interface Violation {
  invariant: (typeof invariants)[number];
  message: string;
  /** The test during which it was seen. */
  test?: string;
  /** The controller that crashed. */
  component?: string;
  /** The entry of the expectation file that allows it. */
  expected?: string;
}

export function isRigCrash({ component }: Violation): boolean {
  return component !== undefined && component !== providerComponent;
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

export interface ComponentUsage {
  name: string;
  cpuSeconds: number;
  memoryMiB: number;
}

export interface Usage {
  cores: number;
  busyPercent: number;
  /** Empty where the components are not processes of this Linux host. */
  components: ComponentUsage[];
}

export interface ScaleResult {
  nodes: number;
  outSeconds: number;
  /** From full to half. Older reports lack it. */
  halfSeconds?: number;
  /** From half to zero. */
  inSeconds: number;
  /** During the scale-out. */
  usage?: Usage;
  /** When each step was seen, in seconds from the first pod. */
  perNode: { nodeClaim: string; seconds: Partial<Record<Phase, number>> }[];
}

/** What the runner tells the tests. */
export interface TestPlan {
  /** Core's compiled suite, and the specs to take from it. */
  core?: { suite: string; specs: string[] };
  /** Why not to run a spec or a scenario, by its name. */
  skips: Record<string, string>;
  /** With `--fail-fast`: the specs, scenarios and invariants whose failure does not stop the run. */
  failFastExcept?: string[];
  /** How many stacks may be up at once. */
  parallel: number;
  seed: number;
  /** The folder whose `logs` go out with the report, and where below it each test's evidence goes. */
  reportRoot: string;
  evidence: string;
}

/** What a test tells the runner beyond passing or failing. */
export interface TestFindings {
  scenario?: Scenario;
  /** For the estimate of the time left. */
  job?: Job;
  observations?: Observations;
  round?: number;
  violations?: Violation[];
  scale?: ScaleResult;
  /** It was skipped on purpose. Any other test with no result was never started, or was cut short. */
  isSkipped?: boolean;
  /** What is wrong with the stack, where that and not the provider stopped the test. */
  rigFault?: string;
}
