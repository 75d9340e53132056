import {
  hasEndedEarly,
  joined,
  learnersThatFailed,
  type Recording,
  testId,
} from "../record/record.ts";
import { focusedOn, matchesFocus, unusedFocusWarning } from "./focus.ts";
import { mostAttempts, runTests, type TestRun } from "./runner.ts";
import type { Test } from "./scenarios.ts";
import { guarded } from "./user-test.ts";

interface GeneratedTests {
  /** Of the tests from which the others were learned. */
  recording: Recording;
  /** The tests still to run. */
  rest: Test[];
  warnings: string[];
}

/** Runs the tests from which others are learned. One that a known bug spoils has shown nothing, and runs again. */
export async function learn(tests: Test[], run: TestRun): Promise<GeneratedTests> {
  const { settings } = run.stack;
  const { focus } = settings;
  const learners = tests.filter(({ learned }) => learned);
  const stack = { ...run.stack, settings: { ...settings, repeat: 1 } };
  let recording = joined([]);
  for (let attempt = 1, due = learners; due.length > 0 && attempt <= mostAttempts; attempt++) {
    const earlier = recording;
    const latest = await runTests(due, {
      ...run,
      stack,
      round: attempt > 1 ? attempt : undefined,
      onResult: (soFar, index) =>
        run.onResult?.(joined([earlier, soFar]), earlier.tests.length + index),
    });
    recording = joined([earlier, latest]);
    if (hasEndedEarly(latest)) return { recording, rest: [], warnings: [] };
    const spoiled = latest.tests
      .filter((test) => !test.cases && test.errors.length > 0 && run.stakeOf?.(test) === "excused")
      .map(testId);
    due = due.filter((test) => spoiled.includes(testId(test)));
  }

  // The focus may name a learner, which has run by now.
  const all = tests.flatMap((test) => [test, ...learnedBy(test)]);
  const rest = focusedOn(all, focus).filter((test) => !learners.includes(test));
  const warnings = learnersThatFailed(recording.tests).map(
    ({ name }) => `"${name}" failed, so the tests that are learned from it did not run.`,
  );
  // With learners, the selection could not tell.
  const isUnused =
    focus &&
    learners.length > 0 &&
    !run.selection.core &&
    !all.some((test) => matchesFocus(test, focus));
  if (!isUnused) return { recording, rest, warnings };
  // The focus may name a test that was not learned this time.
  if (warnings.length > 0) return { recording, rest: [], warnings };
  return { recording, rest, warnings: [unusedFocusWarning(focus)] };
}

function learnedBy({ learned = [], scenario, file }: Test): Test[] {
  return learned.map((each) => ({ ...(file ? guarded(each, file) : each), scenario, file }));
}
