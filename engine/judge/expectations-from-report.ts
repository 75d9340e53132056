import { faultOfTest, faultOfViolation, isFailing, isPassing } from "../results.ts";
import type { Report } from "../report/report.ts";
import { canonical, type Entry, type Expectations } from "./expectation-file.ts";

function gist(reason = "It failed."): string {
  const line = reason.replace(/\s+/g, " ").trim() || "It failed.";
  return line.length > 200 ? `${line.slice(0, 200)}…` : line;
}

/** The earlier entries with the report's failures added and its fixes taken out. */
export function updatedExpectations(earlier: Expectations, report: Report): Expectations {
  const tests = report.tests.filter((test) => faultOfTest(test) === "provider");
  const updated = (section: "specs" | "scenarios"): Entry[] => {
    const named = tests
      .filter(({ scenario }) => (scenario === "core") === (section === "specs"))
      .map((test) => ({ ...test, key: section === "specs" ? test.name : test.scenario }));
    const runsOf = (name: string): typeof named =>
      named.filter(({ key }) => canonical(key) === canonical(name));
    const kept = earlier[section].filter(({ name, expect }) => {
      const runs = runsOf(name);
      return expect === "flaky" || runs.length === 0 || !runs.every(isPassing);
    });
    const found = named.filter(isFailing).map(({ key, name, reason }): Entry => {
      const hasPassedToo = runsOf(key).some((run) => run.name === name && isPassing(run));
      return { name: key, expect: hasPassedToo ? "flaky" : "failure", reason: gist(reason) };
    });
    return firstOfEach([...kept, ...found]);
  };
  const broken = report.violations
    .filter((violation) => faultOfViolation(violation) === "provider")
    .map(({ invariant, message }): Entry => ({
      name: invariant,
      expect: "failure",
      reason: gist(message),
    }));
  return {
    specs: updated("specs"),
    scenarios: updated("scenarios"),
    invariants: firstOfEach([...earlier.invariants, ...broken]),
  };
}

function firstOfEach(entries: Entry[]): Entry[] {
  const names = entries.map(({ name }) => canonical(name));
  return entries.filter(({ name }, index) => names.indexOf(canonical(name)) === index);
}
