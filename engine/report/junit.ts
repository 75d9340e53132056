import { createRequire } from "node:module";
import type { Builder } from "junit-report-builder";
import { describeSelection, type Report } from "../record/report.ts";
import { isPassing } from "../record/results.ts";
import { bugRows } from "./bugs.ts";
import { causeLine, detailOf, headline, notesOn, outcomeWord, titleOf } from "./report.ts";

// Its types describe an ES module, though Node loads its CommonJS build.
const junit = createRequire(import.meta.url)("junit-report-builder") as Builder;

export function renderJunit(report: Report): string {
  const builder = junit.newBuilder().name(headline(report));
  for (const scenario of new Set(report.tests.map((test) => test.scenario))) {
    const suite = builder.testSuite().name(scenario);
    if (report.selection) suite.property("selection", describeSelection(report.selection));
    for (const [name, status, reason] of bugRows(report))
      suite.property("excused", `${name}: ${status}. ${reason}`);
    for (const test of report.tests.filter((each) => each.scenario === scenario)) {
      const testCase = suite.testCase().className(scenario).name(titleOf(test)).time(test.seconds);
      if (test.outcome === "failed") testCase.failure(detailOf(test) || "failed");
      else if (outcomeWord(test) === "violated") testCase.failure(`It ${notesOn(test)}.`);
      // The library has no message for a skip. Viewers show a case's output.
      else if (!isPassing(test)) testCase.skipped().standardOutput(detailOf(test));
      else if (test.vacuous) testCase.standardOutput(test.vacuous);
    }
  }
  // A viewer shows only test cases, so whatever else turned the run red must be one too.
  const unexpected = report.violations.filter(({ expected }) => !expected);
  const invariants = new Set(unexpected.map(({ invariant }) => invariant));
  if (invariants.size === 0 && !report.error) return builder.build();
  const suite = builder.testSuite().name("rig");
  for (const invariant of invariants) {
    const messages = unexpected
      .filter((each) => each.invariant === invariant)
      .map((each) => [each.message, causeLine(each)].filter(Boolean).join(" "));
    suite.testCase().className("invariants").name(invariant).failure(messages.join("\n"));
  }
  if (report.error) suite.testCase().className("rig").name("the run").error(report.error);
  return builder.build();
}
