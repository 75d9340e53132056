import { setMaxListeners } from "node:events";
import { culpritOf, messageOf } from "../../lib/errors.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import { runErrorOf } from "../judge/verdict.ts";
import { connect } from "./connect.ts";
import { type StackConnection } from "../cluster/connection.ts";
import {
  evidenceFolder,
  failureOf,
  type Findings,
  type TestResult,
  type Violation,
} from "../record/results.ts";
import { reasonToSkip } from "./needs.ts";
import { NotRun, Pool } from "./pool.ts";
import type { Progress } from "./progress.ts";
import type { Test } from "./scenarios.ts";
import { cloningAStack, defaultParallel, startingAStack } from "./schedule.ts";
import type { Selection } from "./selection.ts";
import { runTest } from "./run-test.ts";
import { canBeCopied, type Workers } from "./workers.ts";

export interface TestRun {
  stack: StackDescription;
  selection: Selection;
  /** Without it, every test runs on the one stack. */
  workers?: Workers;
  /** Where each test's evidence goes: below `root`, whose logs go out with the report. */
  evidence?: { root: string; path: string };
  /** Stops the tests. Those that had not ended count as not run. */
  signal: AbortSignal;
  progress: Pick<Progress, "planned" | "started" | "violated" | "notice">;
  /** Runs each test once, as this round, whatever `repeat` says. */
  round?: number;
  onViolation?: (violation: Violation) => void;
  /** Called if the run leaves `stack` itself unfit for another. */
  onUnusable?: () => void;
  /** Called as the test at `index` ends, with all that is known by then. */
  onResult?: (findings: Findings, index: number) => void;
}

type Round = Test & { round?: number };

const stopped = "The run was stopped.";

/** Runs the tests in order. Specs that follow each other run side by side. */
export function runTests(tests: Test[], run: TestRun): Promise<Findings> {
  const { repeat } = run.stack.settings;
  const isOnce = run.round !== undefined || repeat === 1;
  const rounds = isOnce ? [run.round] : Array.from({ length: repeat }, (_, n) => n + 1);
  return new Runner(
    tests.flatMap((test) => rounds.map((round) => ({ ...test, round }))),
    run,
  ).runAll();
}

class Runner {
  private readonly findings: Findings;
  private readonly connections = new Set<StackConnection>();
  private opening?: Promise<Pool<StackConnection>>;
  private providerHasWorked = false;

  constructor(
    private readonly tests: Round[],
    private readonly run: TestRun,
  ) {
    const results = tests.map((test) => resultOf(test, { outcome: "not-run" }));
    this.findings = { tests: results, violations: [] };
    setMaxListeners(0, run.signal);
  }

  async runAll(): Promise<Findings> {
    this.run.progress.planned(this.tests.length);
    let running: Promise<void>[] = [];
    let hostIsShared = Promise.resolve();
    for (const [index, test] of this.tests.entries()) {
      if (test.job) {
        running.push(hostIsShared.then(() => this.runOne(test, index, () => undefined)));
        continue;
      }
      await Promise.all(running);
      hostIsShared = new Promise((shareHost) => {
        running = [this.runOne(test, index, shareHost).finally(shareHost)];
      });
    }
    await Promise.all(running);
    await (await this.opening?.catch(() => undefined))?.settle();
    await Promise.all([...this.connections].map((each) => this.disconnect(each)));
    return this.findings;
  }

  private async disconnect(connection: StackConnection): Promise<void> {
    this.connections.delete(connection);
    connection.close();
    if (connection.stack !== this.run.stack) await this.run.workers?.stop(connection.folder);
  }

  private async runOne(test: Round, index: number, shareHost: () => void): Promise<void> {
    const ending = await this.attempt(test, shareHost).catch((error: unknown): Ending => {
      if (this.run.signal.aborted) return { outcome: "not-run", reason: stopped };
      if (error instanceof NotRun) return { outcome: "not-run", reason: error.message };
      if (culpritOf(error) !== "provider") this.findings.error ??= runErrorOf(error);
      this.run.onUnusable?.();
      if (culpritOf(error) === "input") return { outcome: "not-run" };
      return { ...failureOf(runErrorOf(error)), fatal: true };
    });
    this.findings.tests[index] = resultOf(test, ending);
    this.run.onResult?.(this.findings, index);
  }

  private async attempt(test: Round, shareHost: () => void): Promise<Ending> {
    const { stack, selection, signal, progress } = this.run;
    const { scenario, name, round, job } = test;
    const skipped = reasonToSkip(test, this.run);
    if (skipped) return { outcome: "skipped", ...skipped };

    signal.throwIfAborted();
    const pool = await this.pool();
    const lease = await pool.lease(job ?? { seconds: 0, lane: "scenario" });
    progress.started({ scenario, name, round, usualSeconds: job?.seconds });
    const evidence = this.run.evidence ?? { root: stack.folder, path: evidenceFolder };
    const { ending, violations, scale, fatal, flaw } = await runTest(test, lease.stack, {
      selection,
      evidence,
      signal,
      shareHost,
      onViolation: (violation) => {
        progress.violated(violation);
        this.run.onViolation?.(violation);
      },
    }).catch((error: unknown) => {
      pool.halt(`"${name}" ended the run.`);
      throw error;
    });

    this.findings.violations.push(...violations);
    this.findings.scale = scale ?? this.findings.scale;
    this.providerHasWorked ||=
      ending.outcome === "passed" && Boolean(ending.samples?.some((sample) => sample[2] > 0));
    if (fatal && fatal.fault !== "provider") this.findings.error ??= fatal;
    // A provider that has yet to launch a node would only fail in the same way on the next stack.
    const endsRun = fatal && !(this.providerHasWorked && fatal.fault === "provider");
    if (endsRun) pool.halt(`"${name}" ended the run.`);
    // A provider that recovers from a panic may keep damaged state, and fail the tests that follow.
    const hasPanicked = violations.some(({ invariant }) => invariant === "controller-crash");
    const reason =
      flaw ?? (hasPanicked && pool.canReplace() ? "a controller panicked." : undefined);
    lease.release(reason && `"${name}" left its stack unusable: ${reason}`);
    return endsRun ? { ...ending, fatal: true } : ending;
  }

  /** The first test to ask fails if the stack cannot be used, and the others are not run. */
  private pool(): Promise<Pool<StackConnection>> {
    return (
      this.opening?.catch(() => Promise.reject(new NotRun("The stack cannot be used."))) ??
      (this.opening = this.openPool())
    );
  }

  private async openPool(): Promise<Pool<StackConnection>> {
    const { stack, selection, workers, signal, progress } = this.run;
    const open = async (each: StackDescription, until: AbortSignal): Promise<StackConnection> => {
      const connection = await connect(each, selection.defaults, until);
      this.connections.add(connection);
      return connection;
    };
    const first = await open(stack, signal);
    const copies = canBeCopied(stack) ? workers : undefined;
    const onTrouble = (error: unknown): void =>
      progress.notice(`Warning: a worker stack failed. ${messageOf(error)}`);
    await copies?.takeSnapshot().catch(onTrouble);
    const pool = new Pool(first, this.parallel(), {
      start: copies && (async (until) => open(await copies.startWorker(until), until)),
      job: copies?.canClone ? cloningAStack : startingAStack,
      stop: (connection) => {
        if (connection === first) this.run.onUnusable?.();
        return this.disconnect(connection);
      },
      onTrouble,
    });
    signal.addEventListener("abort", () => pool.halt(stopped));
    signal.throwIfAborted();
    return pool;
  }

  private parallel(): number {
    const { stack } = this.run;
    const jobs = this.tests.flatMap((test) =>
      reasonToSkip(test, this.run) ? [] : (test.job ?? []),
    );
    const isCheapToCopy = stack.settings.runtime === "process";
    return stack.settings.parallel ?? (isCheapToCopy ? defaultParallel(jobs) : 1);
  }
}

type Ending = Partial<TestResult> & Pick<TestResult, "outcome">;

function resultOf({ scenario, name, round, subject, feature }: Round, ending: Ending): TestResult {
  return {
    scenario,
    name,
    round,
    seconds: 0,
    ...(subject === "platform" && { subject }),
    ...(feature && { feature }),
    ...ending,
  };
}
