import { rmSync } from "node:fs";
import { join } from "node:path";
import { RigError } from "../lib/errors.ts";
import type { OutFolder } from "../lib/out-folder.ts";
import { StackFolder } from "../lib/paths.ts";
import type { StackDescription, Subject } from "../lib/stack/description.ts";
import { lockForTests } from "../lib/stack/test-lock.ts";
import { secondsSince } from "../lib/wait.ts";
import { compare, compared, type Measured } from "./judge/baseline.ts";
import { withBlame } from "./run/reruns.ts";
import { expectedTests, expectedViolations } from "./judge/expectations.ts";
import { failingWhereLost } from "./judge/features.ts";
import { runErrorOf, unexercised, withError, withFindings } from "./judge/verdict.ts";
import { newReport, type Report } from "./report/report.ts";
import { reproduction } from "./report/reproduce.ts";
import { logsFromNow, logsOfOneRun, publish, type RunLogs, writeReport } from "./report/write.ts";
import { type Findings } from "./record/results.ts";
import { joined, measuredOver, runAgainst } from "./run/against.ts";
import type { RunWithWorkers } from "./run/compared-provider.ts";
import { FailFast } from "./run/fail-fast.ts";
import { focusedOn } from "./run/focus.ts";
import { learn } from "./run/learn.ts";
import type { Progress } from "./run/progress.ts";
import { runTests } from "./run/runner.ts";
import { loadTests, type Test } from "./run/scenarios.ts";
import type { Selection } from "./run/selection.ts";
import { type StackFactory, Workers } from "./run/workers.ts";

export interface TestRequest {
  stack: StackDescription;
  selection: Selection;
  out: OutFolder;
  stacks: StackFactory;
  progress: Progress;
  /** Its reason becomes the report's error. */
  signal: AbortSignal;
  /** The update before the tests, if it was part of this run. */
  update?: { seconds: number; logs: RunLogs };
}

const unfinished = runErrorOf(new RigError("The tests did not finish."));

/**
 * Tests a running stack, for `pulumi up`, `rig test` and `rig run` alike. It throws only to refuse
 * the stack or the folder; whatever goes wrong after that is in the report.
 */
export async function testStack(request: TestRequest): Promise<Report> {
  const { stack, out } = request;
  const folder = new StackFolder(stack.folder);
  const unlock = lockForTests(folder);
  try {
    out.check();
    const logs = request.update?.logs ?? logsFromNow(folder);
    const workers = new Workers(stack, request.stacks);
    let report = await runAndJudge(request, workers);
    await workers.stopAll().catch((error: unknown) => (report = withError(report, error)));
    return publish(out, report, logs);
  } finally {
    unlock();
  }
}

async function runAndJudge(request: TestRequest, workers: Workers): Promise<Report> {
  const { stack, selection, out, progress } = request;
  const upSeconds = request.update?.seconds ?? null;
  const { settings } = stack;
  const start = Date.now();
  let blank = newReport(stack, selection);
  let findings: Findings = { tests: [], violations: [] };
  const reportOn = (latest: Findings): Report => ({
    ...withFindings(blank, latest),
    timings: { upSeconds, testSeconds: secondsSince(start), destroySeconds: null },
  });

  const broken = new AbortController();
  const cutShort = AbortSignal.any([request.signal, broken.signal]);
  const timeUp = new RigError(
    `The tests were stopped after ${settings.timeout} minutes (--timeout).`,
  );
  const deadline =
    settings.timeout && setTimeout(() => broken.abort(timeUp), settings.timeout * 60_000);
  const failFast = new FailFast(settings.failFast && !selection.against, selection.expectations);

  function onResult(soFar: Findings, index: number): void {
    try {
      findings = judged(soFar, request);
      if (findings.tests[index]) progress.ended(findings.tests[index]);
      failFast.afterTest(findings);
      writeReport(out, reportOn({ ...findings, error: unfinished }));
    } catch (error) {
      broken.abort(error);
    }
  }

  try {
    // If this process is killed, an earlier run's pass must not stand as this one's.
    out.clear();
    writeReport(out, reportOn({ ...findings, error: unfinished }));
    await workers.stopAll();
    for (const stale of logsOfOneRun)
      rmSync(join(new StackFolder(stack.folder).logs, stale), { recursive: true, force: true });

    const declared = await loadTests(selection, settings);
    if (focusedOn(declared, settings.focus).every(({ subject }) => subject === "platform"))
      blank = newReport({ ...stack, subject: undefined }, selection);
    const run = { stack, selection, workers, progress, signal: cutShort };
    const watched: RunWithWorkers = {
      ...run,
      signal: AbortSignal.any([cutShort, failFast.signal]),
      onResult,
      onViolation: (violation) => failFast.onViolation(violation),
    };
    const { findings: first, rest, warnings } = await learn(declared, watched);
    for (const warning of warnings) progress.notice(`Warning: ${warning}`);
    blank.warnings = [...selection.warnings, ...warnings];
    const { found, earlier, measured } = await runAll(rest, blank.subject, {
      ...watched,
      onResult: (soFar, index) => onResult(joined([first, soFar]), first.tests.length + index),
    });
    findings = judged(joined([first, found]), request, earlier);
    blank.comparison = earlier && compare(earlier, measured);
    cutShort.throwIfAborted();
    if (stack.subject) findings.error ??= unexercised(findings);
    if (settings.blame && !findings.error) {
      await workers.stopAll();
      findings = await withBlame(findings, [...new Set([...declared, ...rest])], run);
    }
    return reportOn(findings);
  } catch (error) {
    return withError(reportOn(findings), error);
  } finally {
    clearTimeout(deadline);
  }
}

/** What the tests found, and what to compare it with: the baseline, or the second provider's rounds. */
async function runAll(
  tests: Test[],
  subject: Subject,
  run: RunWithWorkers,
): Promise<{ found: Findings; measured: Measured; earlier?: Measured }> {
  const { against, baseline } = run.selection;
  const { ours, theirs } = against
    ? await runAgainst(tests, against, run)
    : { ours: [await runTests(tests, run)], theirs: [] };
  const earlier = against ? measuredOver(against.subject, theirs) : baseline;
  return { found: joined(ours), measured: measuredOver(subject, ours), earlier };
}

function judged(
  findings: Findings,
  { stack, selection }: TestRequest,
  earlier?: Measured,
): Findings {
  const { expectations } = selection;
  const tests = failingWhereLost(findings.tests, selection.baseline).map((test) =>
    test.evidence || test.outcome === "failed"
      ? { ...test, reproduce: reproduction(test, stack, selection.ownTests) }
      : test,
  );
  return {
    ...findings,
    tests: compared(expectedTests(tests, expectations), earlier?.tests),
    violations: expectedViolations(findings.violations, expectations),
  };
}
