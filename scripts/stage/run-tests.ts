import { basename, join } from "node:path";
import { createVitest, type Reporter, type TestCase } from "vitest/node";
import type { StackDescription } from "../../lib/description.ts";
import { messageOf } from "../../lib/errors.ts";
import { projectRoot } from "../../lib/paths.ts";
import type { Outcome, TestFindings, TestResult } from "../../lib/results.ts";
import type { Scenario } from "../../lib/settings.ts";
import { secondsSince } from "../../lib/wait.ts";
import { e2eOptions } from "../../tests/e2e/options.ts";
import type { Report } from "../report/report.ts";

type Findings = Pick<Report, "tests" | "violations" | "scale" | "error">;

function resultOf(test: TestCase): TestResult {
  const result = test.result();
  const { notRun } = test.meta() as TestFindings;
  // Our own skips give a reason; vitest gives none for what an interrupt cancelled.
  const note = result.state === "skipped" ? result.note : undefined;
  const outcome: Outcome =
    result.state === "passed" || result.state === "failed"
      ? result.state
      : note && !notRun
        ? "skipped"
        : "not-run";
  return {
    scenario: basename(test.module.moduleId, ".e2e.ts") as Scenario,
    name: test.name,
    outcome,
    seconds: secondsSince(0, test.diagnostic()?.duration ?? 0),
    reason: result.errors?.map(({ message }) => message).join("\n") || note,
  };
}

const progress: Reporter = {
  onTestCaseResult(test) {
    const { outcome, scenario, name, seconds } = resultOf(test);
    if (outcome !== "not-run") console.log(`${outcome} ${scenario}: ${name} (${seconds} s)`);
  },
};

/** Runs the stack's scenarios in order, one vitest file each. */
export async function runTests(
  description: StackDescription,
  signal: AbortSignal,
): Promise<Findings> {
  const vitest = await createVitest("test", {
    ...e2eOptions,
    config: false,
    root: projectRoot,
    watch: false,
    cache: false,
    reporters: [progress],
    provide: { description },
  });
  signal.addEventListener("abort", () => void vitest.cancelCurrentRun("keyboard-input"));
  try {
    await vitest.standalone();
    const files = description.settings.tests.map((scenario) =>
      vitest
        .getRootProject()
        .createSpecification(join(projectRoot, "tests", "e2e", `${scenario}.e2e.ts`)),
    );
    const { testModules, unhandledErrors } = await vitest.runTestSpecifications(files);
    const tests = testModules.flatMap((module) => [...module.children.allTests()]);
    const findings = tests.map((test) => test.meta() as TestFindings);
    const errors = [
      ...(signal.aborted ? [messageOf(signal.reason)] : []),
      ...[...testModules.flatMap((module) => module.errors()), ...(unhandledErrors as Error[])].map(
        ({ message }) => message,
      ),
      ...findings.flatMap(({ rigFault }) => rigFault ?? []),
    ];
    return {
      tests: tests.map(resultOf),
      violations: findings.flatMap(({ violations = [] }) => violations),
      scale: findings.find(({ scale }) => scale)?.scale,
      error: errors[0],
    };
  } finally {
    await vitest.close();
  }
}
