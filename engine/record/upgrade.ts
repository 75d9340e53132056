// Turns what earlier releases stored into today's forms, as it is read.
import { z } from "zod";
import { scenarios } from "../../lib/settings/index.ts";
import { scriptExtension } from "../../lib/settings/lists.ts";
import { anyScenario, type Bug, canonical, commonFields, freshBugName, oneOrMore } from "./bugs.ts";
import { commandScenario, testId, type TestRecord, type ViolationRecord } from "./record.ts";
import type { Report } from "./report.ts";
import { isFailing, type TestResult, type Violation } from "./results.ts";

export const earlierSections = ["specs", "scenarios", "invariants"] as const;

/** An entry of an expectation file of format 1 or 2. */
export const earlierEntrySchema = z.strictObject({
  ...commonFields,
  tests: oneOrMore(commonFields.name),
  expect: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["failure", "flaky"]))
    .default("failure"),
});

const anyMessage = "^";
const partsOfCountsAgree = ["machine-leaked", "node-orphaned", "slow-to-settle"];

/** The first reports have one name for three invariants. */
export function asFirstReported(invariant: string): string {
  return partsOfCountsAgree.includes(invariant) ? "counts-agree" : invariant;
}

/** The bug that excuses just what the entry did. */
export function upgradeEntry(
  section: (typeof earlierSections)[number],
  { name, tests = [], expect, reason, link, message, max }: z.output<typeof earlierEntrySchema>,
  others: Bug[],
): Bug {
  // An entry's `tests` could name whole scenarios too.
  const isScenario = (text: string): boolean =>
    section === "invariants"
      ? [...scenarios, commandScenario].includes(canonical(text)) ||
        (scriptExtension.test(text) && !text.includes(" "))
      : canonical(text) === canonical(name);
  const within = (scenario: string): string[] =>
    tests.length > 0
      ? tests.map((test) => (isScenario(test) ? test : `${scenario}: ${test}`))
      : [scenario];
  const names = {
    specs: [`core: ${name}`],
    scenarios: within(name),
    invariants: within(anyScenario),
  }[section];
  const isLumped = canonical(name) === "counts-agree";
  return {
    name: freshBugName(reason, others),
    reason,
    link,
    [expect === "flaky" ? "flakyIn" : "shownBy"]: names,
    ...(section === "invariants"
      ? { invariants: [name, ...(isLumped ? partsOfCountsAgree : [])], message }
      : { message: message ?? anyMessage }),
    max,
  };
}

/** Those reports tell an exit only by its words. */
function isExit(message = ""): boolean {
  return /^\S+ (exited|restarted|is not running)[:;]/.test(message);
}

/** Gives a record to a report that was saved without one. That has no writes, so its causes are unknown. */
export function upgradeReport(report: Omit<Report, "record">): Report {
  const { verdict, error, scale } = report;
  const tests = report.tests.map(testRecordOf);
  for (const violation of report.violations) {
    const during = tests.find(
      ({ name, round }) => name === violation.test && round === violation.round,
    );
    (during ?? tests[0])?.violations.push(violationRecordOf(violation));
  }
  const measurer = tests.findLast(({ scenario }) => scenario === "scale") ?? tests[0];
  if (measurer) measurer.scale = scale;
  const fault =
    report.fault ?? ({ pass: undefined, fail: "provider", error: "rig" } as const)[verdict];
  const errors = error ? [{ fault: fault ?? "rig", message: error }] : [];
  return { ...report, fault, record: { tests, errors, bugs: bugsBehind(report) } };
}

function testRecordOf(test: TestResult): TestRecord {
  const { outcome, reason, fault, history, blame, blameReason, change, ...rest } = test;
  const error = {
    kind: isExit(reason) ? "exit" : "other",
    message: reason ?? "It failed.",
    culprit: fault ?? (blame === "rig" ? "rig" : "provider"),
  } as const;
  return {
    ...rest,
    ending: outcome === "skipped" || outcome === "not-run" ? outcome : "ran",
    reason,
    errors: isFailing(test) ? [error] : [],
    violations: [],
    writes: [],
    carried: { history, blame, blameReason, change },
  };
}

function violationRecordOf(violation: Violation): ViolationRecord {
  const { invariant, message, at, seconds, component, frames, history, blame, blameReason } =
    violation;
  return {
    ...{ invariant, message, at, seconds, component, frames },
    culprit: violation.fault,
    cause: isExit(message) ? "exited" : "unknown",
    carried: { history, blame, blameReason },
  };
}

/** Bugs that excuse what the run's expectation file did. */
function bugsBehind({ tests, violations }: Omit<Report, "record">): Bug[] {
  const bugs = new Map<string, Bug>();
  const add = (
    expected: string,
    list: "shownBy" | "flakyIn",
    test: string,
    invariant?: string,
  ): void => {
    const reason = expected.replace(/^(Flaky|Known failure): /, "");
    const key = JSON.stringify([expected, list, invariant]);
    const bug = bugs.get(key) ?? {
      name: freshBugName(reason, [...bugs.values()]),
      reason,
      ...(invariant ? { invariants: [invariant] } : { message: anyMessage }),
    };
    bugs.set(key, { ...bug, [list]: [...new Set([...(bug[list] ?? []), test])] });
  };
  for (const test of tests) {
    const { outcome, expected = "It was listed as known." } = test;
    if (outcome === "known-failure") add(expected, "flakyIn", testId(test));
    if (outcome === "fixed") add(expected, "shownBy", testId(test));
  }
  for (const { expected, test, invariant } of violations)
    if (expected)
      add(expected, "flakyIn", test ? `${anyScenario}: ${test}` : anyScenario, invariant);
  return [...bugs.values()];
}
