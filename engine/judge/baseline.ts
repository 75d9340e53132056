import { isFailing, isPassing, type TestResult } from "../results.ts";

/** Marks how each test that ran compares with an earlier run. */
export function compared(tests: TestResult[], earlier: TestResult[] | undefined): TestResult[] {
  if (!earlier) return tests;
  return tests.map((test) => ({ ...test, change: changeOf(test, earlier) }));
}

function changeOf(test: TestResult, earlier: TestResult[]): TestResult["change"] {
  if (!isFailing(test) && !isPassing(test)) return undefined;
  const before = earlier.filter(
    ({ scenario, name }) => scenario === test.scenario && name === test.name,
  );
  if (before.some(isFailing)) return isFailing(test) ? "still-failing" : "recovered";
  if (before.some(isPassing)) return isFailing(test) ? "regression" : undefined;
  return "new";
}
