import { createRequire } from "node:module";
import type { Builder } from "junit-report-builder";
import { headline, type Report } from "./report.ts";

// Its types describe an ES module, though Node loads its CommonJS build.
const junit = createRequire(import.meta.url)("junit-report-builder") as Builder;

export function renderJunit(report: Report): string {
  const builder = junit.newBuilder().name(headline(report));
  for (const scenario of new Set(report.tests.map((test) => test.scenario))) {
    const suite = builder.testSuite().name(scenario);
    for (const { name, outcome, seconds, reason } of report.tests.filter(
      (test) => test.scenario === scenario,
    )) {
      const testCase = suite.testCase().className(scenario).name(name).time(seconds);
      if (outcome === "failed") testCase.failure(reason ?? "failed");
      else if (outcome !== "passed" && outcome !== "fixed") testCase.skipped();
    }
  }
  // A viewer shows only test cases, so whatever else turned the run red must be one too.
  const invariants = new Set(report.violations.map(({ invariant }) => invariant));
  if (invariants.size === 0 && !report.error) return builder.build();
  const suite = builder.testSuite().name("rig");
  for (const invariant of invariants) {
    const messages = report.violations
      .filter((each) => each.invariant === invariant)
      .map(({ message }) => message);
    suite.testCase().className("invariants").name(invariant).failure(messages.join("\n"));
  }
  if (report.error) suite.testCase().className("rig").name("the run").error(report.error);
  return builder.build();
}
