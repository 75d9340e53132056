import { rmSync } from "node:fs";
import { join } from "node:path";
import { RigError } from "../lib/errors.ts";
import type { OutFolder } from "../lib/out-folder.ts";
import { StackFolder } from "../lib/paths.ts";
import type { StackDescription } from "../lib/stack/description.ts";
import { lockForTests } from "../lib/stack/test-lock.ts";
import { secondsSince } from "../lib/wait.ts";
import { compared } from "./judge/baseline.ts";
import { withBlame } from "./judge/blame.ts";
import { expectedTests, expectedViolations } from "./judge/expectations.ts";
import { runErrorOf, withError, withFindings } from "./judge/verdict.ts";
import { newReport, type Report } from "./report/report.ts";
import { reproduction } from "./report/reproduce.ts";
import { publish, writeReport } from "./report/write.ts";
import { evidenceFolder, type Findings } from "./results.ts";
import type { Progress } from "./run/progress.ts";
import { runTests } from "./run/runner.ts";
import { loadTests } from "./run/scenarios.ts";
import type { Selection } from "./run/selection.ts";
import { type StackFactory, workerLogs, Workers } from "./run/workers.ts";

export interface TestRequest {
  stack: StackDescription;
  selection: Selection;
  out: OutFolder;
  stacks: StackFactory;
  progress: Progress;
  /** Its reason becomes the report's error. */
  signal: AbortSignal;
  /** How long the update before the tests took. */
  upSeconds?: number;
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
    const workers = new Workers(stack, request.stacks);
    let report = await runAndJudge(request, workers);
    await workers.stopAll().catch((error: unknown) => (report = withError(report, error)));
    return publish(out, report, folder);
  } finally {
    unlock();
  }
}

async function runAndJudge(request: TestRequest, workers: Workers): Promise<Report> {
  const { stack, selection, out, progress, upSeconds = null } = request;
  const { settings } = stack;
  const start = Date.now();
  const blank = newReport(stack, selection);
  const reportOn = (findings: Findings): Report => ({
    ...withFindings(blank, findings),
    timings: { upSeconds, testSeconds: secondsSince(start), destroySeconds: null },
  });

  const broken = new AbortController();
  const failFast = new AbortController();
  const cutShort = AbortSignal.any([request.signal, broken.signal]);
  const timeUp = new RigError(
    `The tests were stopped after ${settings.timeout} minutes (--timeout).`,
  );
  const deadline =
    settings.timeout && setTimeout(() => broken.abort(timeUp), settings.timeout * 60_000);
  let findings: Findings = { tests: [], violations: [] };

  function onResult(soFar: Findings, index: number): void {
    try {
      findings = judged(soFar, request);
      const { tests, violations } = findings;
      if (tests[index]) progress.ended(tests[index]);
      const hasFailed =
        tests.some(({ outcome }) => outcome === "failed") ||
        violations.some(({ expected }) => !expected);
      if (settings.failFast && hasFailed) failFast.abort();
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
    for (const stale of [evidenceFolder, join("logs", workerLogs)])
      rmSync(join(stack.folder, stale), { recursive: true, force: true });

    const run = { stack, selection, workers, progress, signal: cutShort };
    const signal = AbortSignal.any([cutShort, failFast.signal]);
    const tests = await loadTests(selection, settings);
    findings = judged(await runTests(tests, { ...run, signal, onResult }), request);
    cutShort.throwIfAborted();
    if (settings.blame) {
      await workers.stopAll();
      findings = { ...findings, tests: await withBlame(findings.tests, tests, run) };
    }
    return reportOn(findings);
  } catch (error) {
    return withError(reportOn(findings), error);
  } finally {
    clearTimeout(deadline);
  }
}

function judged(findings: Findings, { stack, selection }: TestRequest): Findings {
  const { expectations, baseline } = selection;
  const tests = findings.tests.map((test) =>
    test.evidence || test.outcome === "failed"
      ? { ...test, reproduce: reproduction(test, stack) }
      : test,
  );
  return {
    ...findings,
    tests: compared(expectedTests(tests, expectations), baseline),
    violations: expectedViolations(findings.violations, expectations),
  };
}
