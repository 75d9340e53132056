import type { Findings } from "../record/results.ts";
import { focusedOn, matchesFocus, unusedFocusWarning } from "./focus.ts";
import { runTests, type TestRun } from "./runner.ts";
import type { Test } from "./scenarios.ts";
import { guarded } from "./user-test.ts";

interface Lesson {
  findings: Findings;
  /** The tests still to run. */
  rest: Test[];
  warnings: string[];
}

/** Runs, once, the tests from which others are learned. */
export async function learn(tests: Test[], run: TestRun): Promise<Lesson> {
  const { settings } = run.stack;
  const { focus } = settings;
  const learners = tests.filter(({ learned }) => learned);
  const stack = { ...run.stack, settings: { ...settings, repeat: 1 } };
  const findings: Findings =
    learners.length > 0
      ? await runTests(learners, { ...run, stack })
      : { tests: [], violations: [] };
  if (findings.error ?? findings.tests.some(({ fatal }) => fatal))
    return { findings, rest: [], warnings: [] };

  // The focus may name a learner, which has run by now.
  const all = tests.flatMap((test) => [test, ...learnedBy(test)]);
  const rest = focusedOn(all, focus).filter((test) => !learners.includes(test));
  const warnings = findings.tests
    .filter(({ outcome }, index) => outcome === "failed" && !learners[index]?.learned?.length)
    .map(({ name }) => `"${name}" failed, so the tests that are learned from it did not run.`);
  // With learners, the selection could not tell.
  const isUnused =
    focus &&
    learners.length > 0 &&
    !run.selection.core &&
    !all.some((test) => matchesFocus(test, focus));
  if (!isUnused) return { findings, rest, warnings };
  // The focus may name a test that was not learned this time.
  if (warnings.length > 0) return { findings, rest: [], warnings };
  return { findings, rest, warnings: [unusedFocusWarning(focus)] };
}

function learnedBy({ learned = [], scenario, file }: Test): Test[] {
  return learned.map((each) => ({ ...(file ? guarded(each, file) : each), scenario, file }));
}
