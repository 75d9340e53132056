import { setMaxListeners } from "node:events";
import { culpritOf, messageOf } from "../../lib/errors.ts";
import { shorten } from "../../lib/host/logs.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import type { StackConnection } from "../cluster/connection.ts";
import { watchReleases } from "../observe/versions.ts";
import {
  evidenceFolder,
  type Recording,
  type RunError,
  runErrorOf,
  type TestRecord,
} from "../record/record.ts";
import type { Versions } from "../record/versions.ts";
import { isBeforeUpgrade } from "../record/writes.ts";
import { connect, recover } from "./connect.ts";
import { Headroom } from "./headroom.ts";
import { reasonToSkip } from "./needs.ts";
import { NotRun, Pool } from "./pool.ts";
import { type Progress, type Running, silent } from "./progress.ts";
import { runTest } from "./run-test.ts";
import type { Test } from "./scenarios.ts";
import { cloningAStack, type Job, mostUsefulStacks, startingAStack } from "./schedule.ts";
import type { Selection } from "./selection.ts";
import { blankRecord, type Round, type Surroundings, testErrorOf } from "./test-watch.ts";
import { canBeCopied, type Workers } from "./workers.ts";

export interface TestRun extends Partial<
  Pick<Surroundings, "evidence" | "onViolation" | "onFailure" | "stakeOf">
> {
  stack: StackDescription;
  selection: Selection;
  /** Without it, every test runs on the one stack. */
  workers?: Workers;
  /** Stops the tests. Those that had not ended count as not run. */
  signal: AbortSignal;
  progress: Pick<Progress, "planned" | "added" | "started" | "violated" | "notice">;
  /** Whether a known bug spoiled a test by chance. Such a test runs again. */
  showedNothing?: (test: TestRecord) => boolean;
  /** Called with what the stacks' programs say of their releases. */
  onVersions?: (seen: Partial<Versions>) => void;
  /** Runs each test once, as this round, whatever `repeat` says. */
  round?: number;
  /** Called if the run leaves `stack` itself unfit for another. */
  onUnusable?: () => void;
  /** Called as the test at `index` ends, with all that is known by then. */
  onResult?: (soFar: Recording, index: number) => void;
}

type Watchers = Pick<TestRun, "progress" | "onViolation" | "onFailure">;

export const mostAttempts = 3;
const stopped = "The run was stopped.";

/** Runs the tests in order. Specs that follow each other run side by side. */
export async function runTests(given: Test[], run: TestRun): Promise<Recording> {
  const { repeat } = run.stack.settings;
  const isOnce = run.round !== undefined || repeat === 1;
  const rounds = isOnce ? [run.round] : Array.from({ length: repeat }, (_, n) => n + 1);
  const tests = given.flatMap((test) => rounds.map((round) => ({ ...test, round })));
  const jobs = tests.flatMap((test) => (reasonToSkip(test, run) ? [] : (test.job ?? [])));
  const runner = new Runner(run, jobs);
  const recording = { tests: tests.map(blankRecord), errors: runner.errors };

  async function runAt(index: number, test: Round, shareHost?: () => void): Promise<void> {
    const record = await runner.runOne(test, shareHost);
    const again = nextAttempt(test, record, run);
    recording.tests[index] = record;
    run.onResult?.(recording, index);
    if (!again || run.signal.aborted) return;
    run.progress.added();
    await runAt(recording.tests.push(blankRecord(again)) - 1, again, shareHost);
  }

  run.progress.planned(tests.length);
  let running: Promise<void>[] = [];
  let hostIsShared = Promise.resolve();
  for (const [index, test] of tests.entries()) {
    if (test.job) {
      running.push(hostIsShared.then(() => runAt(index, test)));
      continue;
    }
    await Promise.all(running);
    hostIsShared = new Promise((shareHost) => {
      running = [runAt(index, test, shareHost).finally(shareHost)];
    });
  }
  await Promise.all(running);
  await runner.close();
  return recording;
}

/** Only a test that resets is short enough to repeat. Rounds that the user asked for are attempts already. */
function nextAttempt(test: Round, record: TestRecord, run: TestRun): Round | undefined {
  const { stack, round: given, showedNothing } = run;
  const { round = 1, resetsOnFailure } = test;
  const isOpen = given === undefined && stack.settings.repeat === 1 && round < mostAttempts;
  const isDue = isOpen && resetsOnFailure && !record.fatal && showedNothing?.(record);
  return isDue ? { ...test, round: round + 1 } : undefined;
}

/** Runs each test that it is given on a stack of its pool. */
export class Runner {
  /** Why the tests ended early. */
  readonly errors: RunError[] = [];
  /** The most stacks that it will use. */
  readonly stacks: number;
  /** Until then, a failure that no test could survive ends the run. */
  providerHasWorked = false;
  private readonly connections = new Set<StackConnection>();
  private opening?: Promise<Pool<StackConnection>>;

  /** `jobs` is the work to expect. With `keepsIdleStacks`, more may come while none waits. */
  constructor(
    private readonly run: TestRun,
    jobs: Job[],
    private readonly keepsIdleStacks = false,
  ) {
    const { parallel, runtime } = run.stack.settings;
    const isCheapToCopy = runtime === "process";
    this.stacks = parallel ?? (isCheapToCopy ? mostUsefulStacks(jobs) : 1);
    setMaxListeners(0, run.signal);
  }

  /** Stops the worker stacks. */
  async close(): Promise<void> {
    await (await this.opening?.catch(() => undefined))?.settle();
    await Promise.all([...this.connections].map((each) => this.disconnect(each)));
  }

  private async disconnect(connection: StackConnection): Promise<void> {
    this.connections.delete(connection);
    connection.close();
    if (connection.stack !== this.run.stack) await this.run.workers?.stop(connection.folder);
  }

  async runOne(test: Round, shareHost: () => void = () => undefined): Promise<TestRecord> {
    if (!test.control) return this.runWatched(test, shareHost, this.run);
    // Whose a finding is cannot be told before the control has run.
    const quiet = { ...silent, started: (each: Running) => this.run.progress.started(each) };
    const record = await this.runWatched(test, shareHost, { progress: quiet });
    const hasFindings = record.errors.length + record.violations.length > 0;
    if (!hasFindings || record.fatal || isBeforeUpgrade(record.writes)) return record;
    const alone = {
      ...test,
      name: `${test.name}, with the earlier provider alone`,
      body: test.control,
    };
    return { ...record, control: await this.runWatched(alone, shareHost, { progress: silent }) };
  }

  private async runWatched(
    test: Round,
    shareHost: () => void,
    watchers: Watchers,
  ): Promise<TestRecord> {
    const ending = await this.attempt(test, shareHost, watchers).catch((error: unknown): Ending => {
      if (this.run.signal.aborted) return { reason: stopped };
      if (error instanceof NotRun) return { reason: error.message };
      if (culpritOf(error) !== "provider") this.errors[0] ??= runErrorOf(error);
      this.run.onUnusable?.();
      if (culpritOf(error) === "input") return {};
      return {
        ending: "ran",
        errors: [{ ...testErrorOf(error), culprit: culpritOf(error) }],
        fatal: true,
      };
    });
    return { ...blankRecord(test), ...ending };
  }

  private async attempt(test: Round, shareHost: () => void, watchers: Watchers): Promise<Ending> {
    const { stack, selection, signal, stakeOf } = this.run;
    const { progress, onViolation, onFailure } = watchers;
    const { scenario, name, round, job } = test;
    const skipped = reasonToSkip(test, this.run);
    if (skipped) return { ending: "skipped", ...skipped };

    signal.throwIfAborted();
    const pool = await this.pool();
    const lease = await pool.lease(job ?? { seconds: 0, lane: "scenario" });
    if (Date.now() > (test.latestStart ?? Infinity)) {
      lease.release();
      return { reason: "Its time had passed." };
    }
    progress.started({ scenario, name, round, usualSeconds: job?.seconds });
    const { record, isFatal, flaw } = await runTest(test, lease.stack, {
      selection,
      signal,
      shareHost,
      evidence: this.run.evidence ?? { root: stack.folder, path: evidenceFolder },
      leakTimeout: stack.settings.leakTimeout,
      notice: (text) => progress.notice(text),
      stakeOf: stakeOf ?? (() => "decisive"),
      onFailure,
      onViolation: (violation, soFar) => {
        progress.violated(violation);
        onViolation?.(violation, soFar);
      },
    }).catch((error: unknown) => {
      pool.halt(`"${name}" ended the run.`);
      throw error;
    });

    const { errors, violations, samples = [] } = record;
    // The contract's first test makes its NodeClaim by hand, so core may yet be unable to provision.
    const isFirstLaunch = scenario === "contract" && !job;
    this.providerHasWorked ||=
      !isFirstLaunch &&
      record.ending === "ran" &&
      errors.length === 0 &&
      samples.some((sample) => sample[2] > 0);
    const { culprit: fault = "rig", message = "" } = errors[0] ?? {};
    if (isFatal && fault !== "provider") this.errors[0] ??= { fault, message };
    // A provider that has yet to launch a node would only fail in the same way on the next stack.
    const mayPassOthers = this.providerHasWorked || Boolean(test.control);
    const endsRun = isFatal && !(mayPassOthers && fault === "provider");
    if (endsRun) pool.halt(`"${name}" ended the run.`);
    // A provider that recovers from a panic may keep damaged state, and fail the tests that follow.
    const hasPanicked = violations.some(({ invariant }) => invariant === "controller-crash");
    const reason =
      flaw ?? (hasPanicked && pool.canReplace() ? "a controller panicked." : undefined);
    // A new pair of kind clusters takes minutes.
    const isRecovered =
      reason &&
      !endsRun &&
      stack.settings.runtime === "kind" &&
      (await recover(lease.stack, signal));
    lease.release(
      isRecovered ? undefined : reason && `"${name}" left its stack unusable: ${reason}`,
    );
    return endsRun ? { ...record, fatal: true } : record;
  }

  /** The first test to ask fails if the stack cannot be used, and the others are not run. */
  private pool(): Promise<Pool<StackConnection>> {
    return (
      this.opening?.catch(() => Promise.reject(new NotRun("The stack cannot be used."))) ??
      (this.opening = this.openPool())
    );
  }

  private async openPool(): Promise<Pool<StackConnection>> {
    const { stack, selection, workers, signal, progress, onVersions } = this.run;
    const open = async (each: StackDescription, until: AbortSignal): Promise<StackConnection> => {
      const connection = await connect(each, selection.defaults, until);
      this.connections.add(connection);
      if (onVersions) await watchReleases(connection, signal, onVersions);
      return connection;
    };
    const first = await open(stack, signal);
    const copies = canBeCopied(stack) ? workers : undefined;
    const onTrouble = (error: unknown): void =>
      progress.notice(`Warning: a worker stack failed. ${messageOf(error)}`);
    await copies?.takeSnapshot().catch(onTrouble);
    const pool = new Pool(first, this.stacks, {
      start: copies && (async (until) => open(await copies.startWorker(until), until)),
      job: copies?.canClone ? cloningAStack : startingAStack,
      stop: (connection) => {
        if (connection === first) this.run.onUnusable?.();
        return this.disconnect(connection);
      },
      onTrouble,
      keepsIdleStacks: this.keepsIdleStacks,
      headroom: stack.settings.parallel ? undefined : new Headroom(),
      onReplacing: (flaw) =>
        progress.notice(`Building a replacement stack, since ${shorten(flaw)}`),
    });
    signal.addEventListener("abort", () => pool.halt(stopped));
    signal.throwIfAborted();
    return pool;
  }
}

type Ending = Partial<TestRecord>;
