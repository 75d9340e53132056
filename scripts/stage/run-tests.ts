import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createVitest, type Reporter, type TestCase, type Vitest } from "vitest/node";
import { withScratch } from "../../lib/host/scratch.ts";
import { projectRoot } from "../../lib/paths.ts";
import type { Outcome, TestPlan, TestResult } from "../../lib/results.ts";
import type { Scenario } from "../../lib/settings/index.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import { e2eOptions } from "../../tests/e2e/options.ts";
import type { Report } from "../report/report.ts";
import { Progress } from "./progress.ts";

export type Findings = Pick<Report, "tests" | "violations" | "scale" | "error">;

export interface Run {
  description: StackDescription;
  scenarios: Scenario[];
  plan: TestPlan;
  /** Stops the tests. Those that had not ended count as not run. */
  signal: AbortSignal;
  /** Called after each test, with all that is known by then. */
  onFindings?: (findings: Findings) => void;
}

const entry = join(projectRoot, "tests", "e2e", "support", "stage.ts");

function resultOf(test: TestCase): TestResult {
  const result = test.result();
  const { scenario = "", isSkipped, observations, round, rigFault } = test.meta();
  const note = result.state === "skipped" ? result.note : undefined;
  const hasEnded = result.state === "passed" || result.state === "failed";
  const outcome: Outcome = hasEnded ? result.state : isSkipped ? "skipped" : "not-run";
  return {
    scenario,
    name: test.name,
    round,
    outcome,
    seconds: 0,
    reason: result.errors?.map(({ message }) => message).join("\n") || note,
    ...(rigFault && { blame: "rig", blameReason: "The stack itself was not in order." }),
    ...observations,
  };
}

function findingsOf(tests: TestCase[]): Findings {
  const metas = tests.map((test) => test.meta());
  return {
    tests: tests.map(resultOf),
    violations: metas.flatMap(({ violations = [] }) => violations),
    scale: metas.findLast(({ scale }) => scale)?.scale,
    error: metas.find(({ rigFault }) => rigFault)?.rigFault,
  };
}

/** Vitest would exit at the first signal, before the report is written. */
async function vitestWithoutSignals(options: Parameters<typeof createVitest>[1]): Promise<Vitest> {
  const signals = ["SIGINT", "SIGTERM"] as const;
  const ours = signals.flatMap((signal) => process.listeners(signal));
  const vitest = await createVitest("test", options, { logLevel: "error" });
  for (const signal of signals) {
    for (const listener of process.listeners(signal))
      if (!ours.includes(listener)) process.off(signal, listener);
  }
  return vitest;
}

/** Runs the scenarios in order. */
export function runTests(run: Run): Promise<Findings> {
  return withScratch((scratch) => runVitest(run, join(scratch, "stop")));
}

async function runVitest(
  { description, scenarios, plan, signal, onFindings }: Run,
  stopFile: string,
): Promise<Findings> {
  const tests: TestCase[] = [];
  const progress = new Progress(plan.parallel);
  const reporter: Reporter = {
    onTestModuleCollected(module) {
      for (const test of module.children.allTests()) {
        tests.push(test);
        const { job = { seconds: 0 } } = test.meta();
        progress.expect(test.id, plan.skips[test.name] ? { seconds: 0 } : job);
      }
    },
    onTestCaseAnnotate: (test) => progress.start(test.id),
    onTestCaseResult(test) {
      progress.finish(test.id, resultOf(test));
      onFindings?.(findingsOf(tests));
    },
  };
  const vitest = await vitestWithoutSignals({
    ...e2eOptions,
    config: false,
    root: projectRoot,
    watch: false,
    cache: false,
    // Node loads the scenarios: Vite cannot, from a path that has a # or a ? in it.
    experimental: { viteModuleRunner: false, nodeLoader: false },
    execArgv: ["--import", import.meta.resolve("tsx")],
    reporters: [reporter],
    provide: { description, scenarios, plan, stopFile },
  });
  // Vitest's own cancellation loses track of concurrent tests once one of them has ended.
  const cancel = (): void => writeFileSync(stopFile, "");
  signal.addEventListener("abort", cancel);
  try {
    await vitest.standalone();
    if (signal.aborted) return findingsOf([]);
    const file = vitest.getRootProject().createSpecification(entry);
    const { testModules, unhandledErrors } = await vitest.runTestSpecifications([file]);
    const [crash] = [
      ...testModules.flatMap((module) => module.errors()),
      ...(unhandledErrors as Error[]),
    ];
    const findings = findingsOf(testModules.flatMap((module) => [...module.children.allTests()]));
    return { ...findings, error: crash?.message ?? findings.error };
  } finally {
    signal.removeEventListener("abort", cancel);
    progress.close();
    await vitest.close();
  }
}
