import type { Culprit } from "../../lib/errors.ts";
import type { Usage } from "../../lib/host/usage.ts";
import type { Scenario } from "../../lib/settings/index.ts";
import { providerComponent } from "../../lib/stack/description.ts";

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
  "machine-leaked",
  "node-orphaned",
  "slow-to-settle",
  "nodeclaim-mismatch",
  "max-size",
  "machine-lost",
  "controller-crash",
  // Only in reports of an earlier release, and as a name for three in an expectation file.
  "counts-agree",
] as const;

/** What a provider can do, as the reports' table lists it. */
export const featureNames = [
  "launch",
  "cheapest-shape",
  "zones",
  "arm64",
  "spot",
  "gpus",
  "taints",
  "nodepool-limits",
  "maximum-size",
  "consolidation-by-deletion",
  "consolidation-by-replacement",
  "drift",
  "expiry",
  "repair",
  "overlays",
  "static-capacity",
  "standalone-claims",
] as const;
export type FeatureName = (typeof featureNames)[number];

/** The scenario of the one test that `rig exec` runs. */
export const commandScenario = "exec";

/** The step at which a node, a pod or a deletion is stuck. */
export interface Stall {
  name: string;
  step:
    | "NodeClaim"
    | "Machine"
    | "hollow kubelet"
    | "registration"
    | "initialisation"
    | "scheduling"
    | "deletion";
  detail: string;
}

/** One write to a NodeClaim, Node, Machine, MachineSet or MachineDeployment, or a fault that the test caused. */
export interface Write {
  at: string;
  actor: string;
  verb: string;
  /** Such as `Machine/small-x7k2p`. */
  object: string;
  change: string;
  /** It decides how many machines there are, or whose they are. */
  deciding?: true;
}

/** Seconds from the test's start, then pods, NodeClaims, Machines and Nodes. */
export type Sample = [number, number, number, number, number];

/** What is known of a test beyond its outcome. */
export interface Observations {
  seconds: number;
  startedAt?: string;
  /** The stack that it ran on. */
  stack?: string;
  seed?: number;
  /** Why its pass shows nothing. */
  vacuous?: string;
  /** A folder of logs and objects, relative to the report. */
  evidence?: string;
  stalls?: Stall[];
  samples?: Sample[];
  /** The writes that led to its failure. */
  history?: Write[];
  /** The host's load average for each core, if one of its waits timed out. */
  loadPerCore?: number;
}

export interface TestResult extends Observations {
  scenario: Scenario;
  name: string;
  outcome: Outcome;
  reason?: string;
  /** Whose fault its failure is. */
  fault?: Culprit;
  /** It failed in a way that ended the run, or its provider exited. */
  fatal?: true;
  /** Set for a test that does not involve the provider. */
  subject?: "platform";
  /** The feature of which it is evidence. */
  feature?: FeatureName;
  /** It found that the provider lacks what it tests. */
  unsupported?: true;
  /** Why its entry in the expectation file does not excuse it. */
  excess?: string;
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

const rigBlameReasons: Partial<Record<Culprit, string>> = {
  rig: "The stack or the rig failed, which shows nothing about the provider.",
  host: "The host ran short of something, which shows nothing about the provider.",
};

export function failureOf({
  fault,
  message,
}: RunError): Partial<TestResult> & { outcome: "failed" } {
  const blameReason = rigBlameReasons[fault];
  return {
    outcome: "failed",
    reason: message,
    fault,
    ...(blameReason && { blame: "rig", blameReason }),
  };
}

/** A report of an earlier release has only the blame. */
export function faultOfTest({ fault, blame }: TestResult): Culprit {
  return fault ?? (blame === "rig" ? "rig" : "provider");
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

/** Whether a failure's or a violation's message tells of a controller that exited. */
export function isExit(message = ""): boolean {
  return /^\S+ (exited|restarted|is not running)[:;]/.test(message);
}

/** Below a report's folder, each test has a folder here. */
export const evidenceFolder = "logs/tests";

export interface Violation {
  invariant: (typeof invariants)[number];
  message: string;
  fault?: Culprit;
  /** The test during which it was seen. */
  test?: string;
  scenario?: Scenario;
  round?: number;
  /** When it was first seen. */
  at?: string;
  /** How long it lasted, at most until the end of its test. Absent for an event, such as a panic. */
  seconds?: number;
  /** The writes to the objects involved that led to it. */
  history?: Write[];
  /** The controller that crashed. */
  component?: string;
  /** Where it panicked, innermost first. */
  frames?: string[];
  /** The entry of the expectation file that allows it. */
  expected?: string;
  /** Why that entry does not. */
  excess?: string;
  blame?: Blame;
  blameReason?: string;
}

export function isRigCrash({ component }: Violation): boolean {
  return component !== undefined && component !== providerComponent;
}

export function faultOfViolation(violation: Violation): Culprit {
  return violation.fault ?? (isRigCrash(violation) ? "rig" : "provider");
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
  /** From full to half. Absent if the test failed before that, and in older reports. */
  halfSeconds?: number;
  /** From half to zero. Absent if the test failed before that. */
  inSeconds?: number;
  /** During the scale-out. */
  usage?: Usage;
  /** When each step was seen, in seconds from the first pod. */
  perNode: { nodeClaim: string; seconds: Partial<Record<Phase, number>> }[];
}

export interface RunError {
  fault: Culprit;
  message: string;
}

/** What a run of the tests found. */
export interface Findings {
  tests: TestResult[];
  violations: Violation[];
  scale?: ScaleResult;
  /** Why it ended early. */
  error?: RunError;
}
