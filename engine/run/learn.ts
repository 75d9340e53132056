import type { Findings } from "../results.ts";
import { focusedOn } from "./focus.ts";
import { runTests, type TestRun } from "./runner.ts";
import type { Test } from "./scenarios.ts";

/** Runs, once, the tests from which others are learned. Returns their findings, and the tests still to run. */
export async function learn(
  tests: Test[],
  run: TestRun,
): Promise<{ findings: Findings; rest: Test[] }> {
  const { settings } = run.stack;
  const learners = tests.filter(({ learned }) => learned);
  const stack = { ...run.stack, settings: { ...settings, repeat: 1 } };
  const findings: Findings =
    learners.length > 0
      ? await runTests(learners, { ...run, stack })
      : { tests: [], violations: [] };
  const all = tests.flatMap(
    (test) =>
      test.learned?.map((each) => ({ ...each, scenario: test.scenario, file: test.file })) ?? test,
  );
  const isOver = findings.error ?? findings.tests.some(({ fatal }) => fatal);
  return { findings, rest: isOver ? [] : focusedOn(all, settings.focus) };
}
