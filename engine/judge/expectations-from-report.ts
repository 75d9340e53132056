import type { Report } from "../report/report.ts";
import {
  isFailing,
  isPassing,
  isRealPass,
  type TestResult,
  type Violation,
} from "../record/results.ts";
import { canonical, type Entry, type Expectations } from "../record/expectation-file.ts";
import {
  appliesAt,
  coversViolation,
  isExcusableTest,
  isExcusableViolation,
  matchesMessage,
  runOf,
} from "./expectations.ts";
import { patternOf } from "./message-pattern.ts";

/** An entry to write, and the entry of the earlier file that it continues. */
export type Revised = Entry & { from?: Entry };
export type Revision = Record<keyof Expectations, Revised[]>;

/** A violation, with the run of the test in which it was seen. */
type Sighting = Violation & { run: string };

function gist(reason = ""): string {
  const line = reason.replace(/\s+/g, " ").trim() || "It failed.";
  return line.length > 200 ? `${line.slice(0, 200)}…` : line;
}

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** The narrowest entries that cover the reports. An earlier entry stays unless it is seen to be fixed. */
export function revise(earlier: Expectations, reports: Report[]): Revision {
  const ran = reports
    .flatMap(({ tests }) => tests)
    .filter((test) => isPassing(test) || isFailing(test));
  const sightings = reports.flatMap(({ violations }, index) =>
    violations
      .filter(isExcusableViolation)
      .map((violation) => ({ ...violation, run: `${index} ${runOf(violation)}` })),
  );
  return {
    specs: reviseTests(
      earlier.specs,
      ran.filter(({ scenario }) => scenario === "core"),
    ),
    scenarios: reviseTests(
      earlier.scenarios,
      ran.filter(({ scenario }) => scenario !== "core"),
    ),
    invariants: reviseInvariants(earlier.invariants, sightings, ran),
  };
}

function reviseTests(earlier: Entry[], ran: TestResult[]): Revised[] {
  const nameOf = ({ scenario, name }: TestResult): string =>
    scenario === "core" ? name : scenario;
  const runs = groupBy(ran, (test) => canonical(nameOf(test)));
  const covered = new Set<TestResult>();
  const kept = earlier.flatMap((entry): Revised[] => {
    const own = (runs.get(canonical(entry.name)) ?? []).filter(({ scenario, name }) =>
      appliesAt(entry, { scenario, test: name }),
    );
    const failures = own.filter((test) => isFailing(test) && matchesMessage(entry, test.reason));
    for (const failure of failures) covered.add(failure);
    if (entry.expect === "failure" && own.length > 0 && own.every(isRealPass)) return [];
    const max = entry.max && Math.max(entry.max, failures.length);
    return [{ ...entry, max, from: entry }];
  });
  const passing = new Set(ran.filter(isPassing).map(({ name }) => name));
  const fresh = ran.filter(
    (test) => isFailing(test) && isExcusableTest(test) && !covered.has(test),
  );
  const byFault = groupBy(fresh, ({ name, reason = "" }) => `${name} ${patternOf(reason)}`);
  const found = [...byFault.values()].map(([test]): Revised => ({
    name: nameOf(test),
    tests: test.scenario === "core" ? undefined : [test.name],
    message: test.reason && patternOf(test.reason),
    expect: passing.has(test.name) ? "flaky" : "failure",
    reason: gist(test.reason),
  }));
  return [...kept, ...found];
}

function mostInOneRun(sightings: Sighting[]): number {
  const sizes = [...groupBy(sightings, ({ run }) => run).values()].map(({ length }) => length);
  return sizes.reduce((most, size) => Math.max(most, size), 0);
}

function reviseInvariants(earlier: Entry[], sightings: Sighting[], ran: TestResult[]): Revised[] {
  const runsByTest = groupBy(ran, ({ name }) => name);
  const narrowest = (seen: Sighting[], from?: Entry): Revised[] =>
    [...groupBy(seen, (each) => `${each.invariant} ${patternOf(each.message)}`).values()].map(
      (group) => {
        const [{ invariant, message }] = group;
        const tests = [...new Set(group.flatMap(({ test }) => test ?? []))];
        const runs = tests.reduce((sum, test) => sum + (runsByTest.get(test)?.length ?? 0), 0);
        const isAlways = new Set(group.map(({ run }) => run)).size >= runs;
        return {
          name: invariant,
          tests: tests.length > 0 ? tests : undefined,
          message: patternOf(message),
          max: mostInOneRun(group),
          expect: isAlways && from?.expect !== "flaky" ? "failure" : "flaky",
          reason: from?.reason ?? gist(message),
          link: from?.link,
          from,
        };
      },
    );

  let left = sightings;
  const kept = earlier.flatMap((entry): Revised[] => {
    const own = left.filter((each) => coversViolation(entry, each));
    left = left.filter((each) => !coversViolation(entry, each));
    const isFlaky = entry.expect === "flaky";
    if (!(entry.tests ?? entry.message ?? entry.max) && own.length > 0)
      return narrowest(own, entry);
    const isFixedAt = (name?: string): boolean => {
      const limited = { ...entry, tests: name === undefined ? undefined : [name] };
      const hasRun = ran.some(({ scenario, name: test }) => appliesAt(limited, { scenario, test }));
      return !isFlaky && hasRun && !own.some((each) => appliesAt(limited, each));
    };
    const tests = entry.tests?.filter((name) => !isFixedAt(name));
    if (tests ? tests.length === 0 : isFixedAt()) return [];
    return [
      { ...entry, tests, max: entry.max && Math.max(entry.max, mostInOneRun(own)), from: entry },
    ];
  });
  return [...kept, ...narrowest(left)];
}
