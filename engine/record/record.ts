// What a run writes down. It holds no verdict: `judge` derives that, then or later.
import { type Culprit, culpritOf, describeError } from "../../lib/errors.ts";
import type { Scenario } from "../../lib/settings/index.ts";
import type { Subject } from "../../lib/stack/description.ts";
import type { Bug } from "./bugs.ts";
import type { Cause } from "./causes.ts";
import type { FeatureName } from "./features.ts";
import type { ScaleResult } from "./scale.ts";
import type { Shrunk, SoakResult } from "./soak.ts";
import type { Versions } from "./versions.ts";
import type { RecordedWrite, Write } from "./writes.ts";

export const invariants = [
  "unique-provider-id",
  "machine-leaked",
  "node-orphaned",
  "slow-to-settle",
  "nodeclaim-mismatch",
  "max-size",
  "machine-lost",
  "neighbour-touched",
  "controller-crash",
  // No run reports it. The first reports had it in place of three others.
  "counts-agree",
] as const;
export type Invariant = (typeof invariants)[number];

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

/** Below a report's folder, each test has a folder here. */
export const evidenceFolder = "logs/tests";

/** Seconds from the test's start, then pods, NodeClaims, Machines and Nodes. */
export type Sample = [number, number, number, number, number];

/** Which run of which test. */
export interface Place {
  scenario: Scenario;
  name: string;
  /** From 1, where the tests were repeated. */
  round?: number;
}

/** How the expectation file names a test. */
export function testId({ scenario, name }: Place): string {
  return `${scenario}: ${name}`;
}

/** What a report passes on from a test's record as it is. */
export interface Observations extends Place {
  /** Set for a test that does not involve the provider. */
  subject?: "platform";
  /** The feature of which it is evidence. */
  feature?: FeatureName;
  seconds: number;
  startedAt?: string;
  /** The stack that it ran on. */
  stack?: string;
  seed?: number;
  /** Why its pass shows nothing. */
  vacuous?: string;
  /** It found that the provider lacks what it tests. */
  unsupported?: true;
  /** It failed in a way that ended the run. */
  fatal?: true;
  /** A folder of logs and objects, relative to the report. */
  evidence?: string;
  /** A command that runs it again. */
  reproduce?: string;
  stalls?: Stall[];
  /** Karpenter's own warnings about launches. */
  events?: string[];
  samples?: Sample[];
  /** The host's load average for each core, if one of its waits timed out. */
  loadPerCore?: number;
  /** Of the soak's search. */
  soak?: SoakResult;
  /** Of one of the soak's cases: its steps, as a file has them. */
  steps?: string;
  shrunk?: Shrunk;
}

/** What a report that had no record says of a finding, and the judge cannot derive again. */
export interface Carried {
  history?: Write[];
  blame?: Blame;
  blameReason?: string;
  change?: Change;
}

export type Blame = "provider" | "core-version" | "rig" | "unknown";
export type Change = "regression" | "new" | "recovered" | "still-failing";

/** The state of the world as something went wrong. */
export interface Circumstances {
  at?: string;
  /** A step that the platform had long been due to take. */
  awaiting?: string;
}

export interface TestError extends Circumstances {
  /** A `timeout` is of a deadline that stood still while the platform was stalled. A `violation` repeats one. */
  kind: "check" | "timeout" | "violation" | "exit" | "other";
  message: string;
  /** Absent where a check failed, as that depends on the evidence. */
  culprit?: Culprit;
  /** What the check itself found. */
  cause?: Cause;
  /** What the provider kept logging as time ran out. */
  repeatedError?: string;
  /** The Machines that no NodeClaim had. */
  unclaimed?: string[];
  /** The provider did not get the whole of `--leak-timeout` to collect them. */
  suspected?: true;
}

export interface ViolationRecord extends Circumstances {
  invariant: Invariant;
  message: string;
  /** How long it lasted, at most until the end of its test. Absent for an event, such as a panic. */
  seconds?: number;
  /** What it is about. */
  objects?: string[];
  /** Where the observation itself tells the cause. */
  cause?: Cause;
  /** The controller that crashed. */
  component?: string;
  /** Where it panicked, innermost first. */
  frames?: string[];
  /** Where the observation itself tells whose it is, as with a full disk. */
  culprit?: Culprit;
  /** The provider did not get the whole of `--leak-timeout` to collect the Machine. */
  suspected?: true;
  carried?: Carried;
}

/** A time in which a part of the platform did not answer, or the host stood still. */
export interface Outage {
  what: string;
  from: string;
  to: string;
}

/** A shorter outage is what a busy host has all the time. */
export const leastOutageSeconds = 10;

export interface PlatformHealth {
  outages: Outage[];
  /** The share of the test's time in which a process waited for a CPU, from 0 to 1. */
  cpuPressure?: number;
  /** A kubelet exits, or has the wrong provider ID. No provider can pass then. */
  hasBrokenKubelet?: true;
}

export interface TestRecord extends Observations {
  ending: "ran" | "skipped" | "not-run";
  /** Why it was skipped or not run. */
  reason?: string;
  /** The first decides. */
  errors: TestError[];
  violations: ViolationRecord[];
  /** With the faults that fired. Of a long test, or where nothing went wrong, only those that may tell a cause. */
  writes: RecordedWrite[];
  health?: PlatformHealth;
  /** Of a test from which others are learned: their names, or null if it did not get that far. */
  cases?: string[] | null;
  scale?: ScaleResult;
  /** Of an upgrade that failed: the same steps, with the earlier provider on both sides. */
  control?: TestRecord;
  /** Set in a merged report. */
  shard?: number;
  carried?: Carried;
}

export interface RunError {
  fault: Culprit;
  message: string;
  /** It stands in until the run ends. */
  isInterim?: true;
  /** In a merged report: the shard that it ended. */
  shard?: number;
}

export function runErrorOf(error: unknown): RunError {
  return { fault: culpritOf(error), message: describeError(error) };
}

/** What some tests left. */
export interface Recording {
  tests: TestRecord[];
  /** Why they ended early. */
  errors: RunError[];
}

export function joined(parts: Recording[]): Recording {
  return {
    tests: parts.flatMap(({ tests }) => tests),
    errors: parts.flatMap(({ errors }) => errors),
  };
}

/** Whether something ended the run, so that no more tests should start. */
export function hasEndedEarly({ tests, errors }: Recording): boolean {
  return errors.length > 0 || tests.some(({ fatal }) => fatal);
}

/** The last attempt of each test from which others are learned, if it failed before it had any. */
export function learnersThatFailed(tests: TestRecord[]): TestRecord[] {
  const last = new Map(tests.map((test) => [testId(test), test]));
  return [...last.values()].filter(({ cases, errors }) => cases === null && errors.length > 0);
}

/** The rounds of `--blame`. */
export interface Reruns {
  rounds: number;
  provider: TestRecord[];
  control: TestRecord[];
  /** The release or the checkout of core's suite. */
  suite: string;
  /** Why they ended early. */
  trouble?: string;
}

export interface RunRecord extends Recording {
  /** The expectation file that the run was given. */
  bugs: Bug[];
  /** What it is compared with: the baseline, or the provider of `--against`. */
  earlier?: { subject: Subject; versions?: Versions; tests: TestRecord[] };
  reruns?: Reruns;
}

/** Whether a finding that is under way would change the verdict. */
export type Stake = "excused" | "already-red" | "decisive";
