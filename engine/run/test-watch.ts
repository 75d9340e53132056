import { culpritOf, describeError, isFailedCheck, messageOf } from "../../lib/errors.ts";
import { loadPerCore } from "../../lib/host/usage.ts";
import { scriptExtension } from "../../lib/settings/lists.ts";
import { secondsSince, type Timekeeper, TimeoutError } from "../../lib/wait.ts";
import type { StackConnection } from "../cluster/connection.ts";
import { Activity } from "../observe/activity.ts";
import { Ages } from "../observe/ages.ts";
import { Controllers, Exited } from "../observe/controllers.ts";
import { Evidence } from "../observe/evidence.ts";
import { Health } from "../observe/health.ts";
import { Recorder } from "../observe/history/recorder.ts";
import { InvariantBroken, Invariants } from "../observe/invariants.ts";
import { stepsDueFromPlatform } from "../observe/platform-steps.ts";
import { SuspectedLeaks } from "../observe/suspected-leaks.ts";
import { establishedCauseOf } from "../record/causes.ts";
import type { Stake, TestError, TestRecord, ViolationRecord } from "../record/record.ts";
import type { RecordedWrite } from "../record/writes.ts";
import type { Test } from "./scenarios.ts";

export type Round = Test & {
  round?: number;
  /** If it gets a stack only after this time, it is not run. */
  latestStart?: number;
};

export interface Surroundings {
  /** Where each test's evidence goes: below `root`, whose logs go out with the report. */
  evidence: { root: string; path: string };
  leakTimeout: number;
  /** `soFar` gives the test's record as it stands. */
  onViolation: (violation: ViolationRecord, soFar: () => TestRecord) => void;
  /** A test that resets has failed, and has yet to be cleaned up after. */
  onFailure?: (soFar: TestRecord) => void;
  notice: (text: string) => void;
  /** What it would mean if the test ended with this record. */
  stakeOf: (test: TestRecord) => Stake;
}

/** Hollow machines take a second or two for any step. */
const platformStepSeconds = 20;
/** With every core contended throughout, a wait gets this many times its length. */
const longestStretch = 3;
/** A report must stay small enough to be read back. The evidence has every write. */
const mostWritesKeptWhole = 2000;

/** Whether a cause may rest on it. */
function isTelling({ kind, deciding, gone, refused, rolledOut, mark }: RecordedWrite): boolean {
  return Boolean(deciding ?? gone ?? rolledOut ?? mark ?? (refused && kind?.startsWith("Machine")));
}

/** The record of a test that has yet to run. */
export function blankRecord({
  scenario,
  name,
  round,
  subject,
  feature,
  learned,
}: Round): TestRecord {
  return {
    ...{ scenario, name, round, seconds: 0, ending: "not-run" },
    ...(subject === "platform" && { subject }),
    ...(feature && { feature }),
    ...(learned && { cases: null }),
    ...{ errors: [], violations: [], writes: [] },
  };
}

export function testErrorOf(error: unknown): TestError {
  const [isCheck, culprit] = [isFailedCheck(error), culpritOf(error)];
  const isTimeout = [error, (error as Error | undefined)?.cause].some(
    (each) => each instanceof TimeoutError,
  );
  const kinds = {
    exit: error instanceof Exited,
    violation: error instanceof InvariantBroken,
    timeout: isTimeout,
    check: isCheck,
    other: true,
  };
  return {
    kind: Object.entries(kinds).find(([, is]) => is)?.[0] as TestError["kind"],
    message: isCheck ? messageOf(error) : describeError(error),
    culprit: isCheck && culprit === "rig" ? undefined : culprit,
    cause: establishedCauseOf(error),
  };
}

/** All that observes one test, and keeps the time for its waits. */
export class TestWatch implements Timekeeper {
  readonly evidence: Evidence;
  readonly recorder: Recorder;
  readonly invariants: Invariants;
  readonly controllers: Controllers;
  readonly activity: Activity;
  private readonly health: Health;
  private readonly leaks: SuspectedLeaks;
  private readonly platformSteps = new Ages(() => this.now());
  private readonly start = Date.now();
  private overtimeGivenAt = -Infinity;
  private atLastTimeout?: Partial<TestError>;

  constructor(
    private readonly test: Round,
    private readonly connection: StackConnection,
    private readonly until: AbortSignal,
    private readonly surroundings: Surroundings,
  ) {
    const { leakTimeout, notice } = surroundings;
    this.evidence = new Evidence(connection, surroundings.evidence, test);
    this.recorder = new Recorder(connection, until);
    this.health = new Health(connection, until, scriptExtension.test(test.file ?? ""));
    this.invariants = new Invariants(connection.world, until, {
      writes: () => this.recorder.writes(),
      onViolation: (violation) => this.violated(violation),
    });
    this.controllers = new Controllers(connection.stack, this.invariants);
    this.activity = new Activity(connection, until);
    this.leaks = new SuspectedLeaks(
      this.invariants.leftovers,
      leakTimeout,
      () => this.now(),
      (machine) =>
        notice(
          `Suspected leak in "${test.name}": ${machine} has no NodeClaim. A provider has ${leakTimeout} s to collect it (--leak-timeout).`,
        ),
    );
  }

  /** Takes every reading, and throws what should end the test. */
  look(): void {
    this.activity.sample();
    this.invariants.look();
    this.controllers.look();
    this.health.look();
    this.platformSteps.update(stepsDueFromPlatform(this.connection.world));
    if (this.test.subject !== "platform" && !this.invariants.isStopped) this.leaks.look();
  }

  now(): number {
    return this.health.now();
  }

  isOnHold(): boolean {
    return this.health.isStalled() || Date.now() - this.overtimeGivenAt < 2000;
  }

  /** More time goes only to a wait that may yet matter: on a busy host, or for a leak to be collected. */
  overtime(timeout: TimeoutError, seconds: number): () => boolean {
    const start = this.now() - seconds * 1000;
    const stake = this.surroundings.stakeOf(this.recordIfTimedOut(timeout));
    let leakSeenAt = -Infinity;
    return () => {
      if (stake === "decisive" && this.leaks.all().length > 0) leakSeenAt = this.now();
      const stretch =
        stake === "excused" ? 1 : 1 + (longestStretch - 1) * this.health.cpuPressure();
      // Once the leak is collected, the wait has its whole length again.
      const longest = start + (2 * seconds + this.leaks.timeoutSeconds) * 1000;
      const forLeak = this.leaks.isOverdue() ? 0 : Math.min(longest, leakSeenAt + seconds * 1000);
      const goesOn =
        !this.until.aborted && this.now() < Math.max(start + seconds * stretch * 1000, forLeak);
      if (goesOn) this.overtimeGivenAt = Date.now();
      else this.atLastTimeout = this.circumstances();
      return goesOn;
    };
  }

  /** An error, with the state of the world in which it arose. */
  noted(error: unknown, at: number = Date.now()): TestError {
    const own = testErrorOf(error);
    const circumstances = own.kind === "timeout" && this.atLastTimeout;
    return { ...own, ...circumstances, at: new Date(at).toISOString() };
  }

  record(errors: TestError[] = [], violations = this.invariants.soFar()): TestRecord {
    const writes = this.recorder.writes();
    const isWhole = errors.length + violations.length > 0 && writes.length <= mostWritesKeptWhole;
    const hasTimedOut =
      errors.some(({ kind }) => kind === "timeout") ||
      violations.some(({ invariant }) => invariant === "slow-to-settle");
    return {
      ...blankRecord(this.test),
      ending: "ran",
      seconds: secondsSince(this.start),
      startedAt: new Date(this.start).toISOString(),
      stack: this.connection.stack.stack,
      samples: this.activity.samples,
      stalls: this.evidence.stalls,
      ...(hasTimedOut && { loadPerCore: loadPerCore() }),
      errors,
      violations,
      writes: isWhole ? writes : writes.filter(isTelling),
      health: {
        outages: this.health.outages(),
        cpuPressure: this.health.cpuPressure(),
        ...(this.evidence.showsBrokenKubelet() && { hasBrokenKubelet: true }),
      },
    };
  }

  private recordIfTimedOut(timeout: TimeoutError): TestRecord {
    const at = new Date().toISOString();
    const leaks = this.leaks.all().map((machine): ViolationRecord => ({
      invariant: "machine-leaked",
      message: "",
      objects: [machine],
      at,
      suspected: true,
    }));
    const error = { ...testErrorOf(timeout), ...this.circumstances(), at };
    const record = this.record([error], [...this.invariants.soFar(), ...leaks]);
    return { ...record, stalls: this.evidence.stallsNow() };
  }

  private circumstances(): Partial<TestError> {
    const unclaimed = this.leaks.all();
    return {
      awaiting: this.platformSteps.atLeast(platformStepSeconds)[0],
      repeatedError: this.controllers.repeatedError(),
      ...(unclaimed.length > 0 && { unclaimed }),
      ...(unclaimed.length > 0 && !this.leaks.isOverdue() && { suspected: true }),
    };
  }

  private violated(violation: ViolationRecord): void {
    const { invariant, objects: [object = ""] = [] } = violation;
    if (invariant === "slow-to-settle") violation.awaiting = this.circumstances().awaiting;
    if (invariant === "machine-leaked" && this.leaks.hasTimeFor(object)) violation.suspected = true;
    this.evidence.captureOnce();
    this.surroundings.onViolation(violation, () => this.record());
  }
}
