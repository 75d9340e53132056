import { rmSync } from "node:fs";
import { join } from "node:path";
import { RigError } from "../lib/errors.ts";
import type { OutFolder } from "../lib/out-folder.ts";
import { StackFolder } from "../lib/paths.ts";
import type { StackDescription } from "../lib/stack/description.ts";
import { lockForTests } from "../lib/stack/test-lock.ts";
import { testsToRerun } from "./judge/blame.ts";
import { withError } from "./judge/judge.ts";
import { hasEndedEarly, joined, type Recording, type Reruns, testId } from "./record/record.ts";
import type { Report } from "./record/report.ts";
import { RunningReport } from "./report/running-report.ts";
import { logsFromNow, logsOfOneRun, publish, type RunLogs } from "./report/write.ts";
import { runAgainst } from "./run/against.ts";
import type { RunWithWorkers } from "./run/compared-provider.ts";
import { FailFast } from "./run/fail-fast.ts";
import { focusedOn } from "./run/focus.ts";
import { learn } from "./run/learn.ts";
import { reasonToSkip } from "./run/needs.ts";
import type { Progress } from "./run/progress.ts";
import { rerunBesideControl } from "./run/reruns.ts";
import { runTests } from "./run/runner.ts";
import { loadTests, type Test } from "./run/scenarios.ts";
import type { Selection } from "./run/selection.ts";
import { soak } from "./run/soak/soak.ts";
import { blankRecord } from "./run/test-watch.ts";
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
  const { settings } = stack;
  const report = new RunningReport(stack, selection, out, request.update?.seconds ?? null);
  const broken = new AbortController();
  const signal = AbortSignal.any([request.signal, broken.signal]);
  const timeUp = new RigError(
    `The tests were stopped after ${settings.timeout} minutes (--timeout).`,
  );
  const deadline =
    settings.timeout && setTimeout(() => broken.abort(timeUp), settings.timeout * 60_000);
  const run = { stack, selection, workers, progress, signal };
  try {
    // If this process is killed, an earlier run's pass must not stand as this one's.
    out.clear();
    report.save();
    await workers.stopAll();
    for (const stale of logsOfOneRun)
      rmSync(join(new StackFolder(stack.folder).logs, stale), { recursive: true, force: true });

    const declared = await loadTests(selection, settings);
    if (focusedOn(declared, settings.focus).every(({ subject }) => subject === "platform"))
      report.leaveOutProvider();
    const tests = await record(declared, report, watched(run, report, progress, broken));
    signal.throwIfAborted();
    if (settings.blame) await recordReruns(tests, report, run);
    return report.judged();
  } catch (error) {
    return withError(report.judged(), error);
  } finally {
    clearTimeout(deadline);
  }
}

/** The run, with each result judged, told and saved as it comes. */
function watched(
  run: RunWithWorkers,
  report: RunningReport,
  progress: Progress,
  broken: AbortController,
): RunWithWorkers {
  const { stack, selection, signal } = run;
  const failFast = new FailFast(stack.settings.failFast && !selection.against, report.stakeOf);
  return {
    ...run,
    signal: AbortSignal.any([signal, failFast.signal]),
    stakeOf: report.stakeOf,
    showedNothing: report.showedNothing,
    onVersions: report.noteVersions,
    onViolation: (violation, soFar) =>
      void failFast.onViolation(violation, soFar).catch((error: unknown) => broken.abort(error)),
    onFailure: (soFar) => failFast.onFailure(soFar),
    onResult(soFar, index) {
      try {
        report.update(soFar);
        const { tests, violations } = report.judged();
        if (tests[index]) progress.ended(tests[index]);
        if ([...tests, ...violations].some(({ fault, bug }) => fault && !bug)) failFast.stop();
        report.save();
      } catch (error) {
        broken.abort(error);
      }
    },
  };
}

/** Runs the tests, with those that are learned from them, and returns them all. */
async function record(
  declared: Test[],
  report: RunningReport,
  run: RunWithWorkers,
): Promise<Test[]> {
  const { recording: first, rest, warnings } = await learn(declared, run);
  for (const warning of warnings) run.progress.notice(`Warning: ${warning}`);
  report.warn(warnings);
  const afterwards = following(first, run);
  const { against } = run.selection;
  if (against) {
    const { ours, theirs } = await runAgainst(rest, against, afterwards);
    report.update({
      ...joined([first, ours]),
      earlier: { subject: against.subject, tests: theirs.tests },
    });
    return [...new Set([...declared, ...rest])];
  }
  const search = rest.find((test) => test.isSearch && !reasonToSkip(test, run));
  const others = rest.filter((test) => test !== search);
  const done = joined([first, await runTests(others, afterwards)]);
  const soaked = search && (await recordSoak(search, done, report, run));
  report.update(joined(soaked ? [done, soaked.recording] : [done]));
  return [...new Set([...declared, ...rest, ...(soaked?.cases ?? [])])];
}

/** The run, for tests that follow these. */
function following(earlier: Recording, run: RunWithWorkers): RunWithWorkers {
  return {
    ...run,
    onResult: (soFar, index) =>
      run.onResult?.(joined([earlier, soFar]), earlier.tests.length + index),
  };
}

async function recordSoak(
  search: Test,
  earlier: Recording,
  { sightingsIn, saveFile }: RunningReport,
  run: RunWithWorkers,
): ReturnType<typeof soak> {
  if (hasEndedEarly(earlier))
    return { recording: { tests: [blankRecord(search)], errors: [] }, cases: [] };
  return soak(search, { ...following(earlier, run), sightingsIn, saveFile });
}

async function recordReruns(
  all: Test[],
  report: RunningReport,
  run: RunWithWorkers,
): Promise<void> {
  const { tests, violations, record } = report.judged();
  if (!run.stack.subject || record.errors.length > 0) return;
  const choose = (soFar: Reruns): Test[] => {
    const open = testsToRerun([...tests, ...violations], soFar);
    return all.filter((test) => open.has(testId(test)));
  };
  await run.workers.stopAll();
  const done = await rerunBesideControl(run.stack.subject, choose, run);
  if (done) report.addReruns(done.reruns, done.differences);
}
