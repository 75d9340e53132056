// What `rig expect` makes of the known bugs, given some reports.
import { type Bug, freshBugName, namesTest } from "../record/bugs.ts";
import { type Cause, factsOfCause } from "../record/causes.ts";
import { commandScenario, type Place, testId, type TestRecord } from "../record/record.ts";
import type { Report } from "../record/report.ts";
import type { TestResult, Violation } from "../record/results.ts";
import { soakScenario } from "../record/soak.ts";
import { withBlame } from "./blame.ts";
import { checksOf, covers, isExcusable, isWide } from "./expectations.ts";
import { findingsOf, type JudgedTest, judgeTest } from "./findings.ts";
import { patternOf, patternOfOutput } from "./message-pattern.ts";

export interface Revision {
  /** For each earlier bug: itself, its new form, or nothing if it is removed. */
  kept: (Bug | undefined)[];
  added: Bug[];
  /** A sentence for each change, and for each bug that the reports say too little about. */
  notes: string[];
}

interface Sighting {
  finding: TestResult | Violation;
  test: TestRecord;
  report: Report;
  /** The entry that covered it by its symptom, and whose reason it keeps. */
  heirOf?: Bug;
}

function groupBy<T>(items: T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<unknown, [T, ...T[]]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups.values()];
}

function judgedIn({ record, subject }: Report): JudgedTest[] {
  const tests = record.tests.map(judgeTest);
  return record.reruns ? withBlame(tests, record.reruns, subject) : tests;
}

export function revise(earlier: Bug[], reports: Report[]): Revision {
  const tests = reports.flatMap(judgedIn);
  const sightings = reports.flatMap((report) =>
    judgedIn(report).flatMap((test) =>
      findingsOf(test)
        .filter(({ doubt }) => !doubt || doubt.unlessRed)
        .filter(isExcusable)
        .map((finding): Sighting => ({ finding, test: test.record, report })),
    ),
  );
  const notes: string[] = [];
  const kept = earlier.map((bug) => {
    const living = withoutPassedTests(bug, tests, notes);
    const narrow = living && withoutSymptoms(living, sightings, notes);
    return narrow && withRoomFor(narrow, sightings, notes);
  });
  const bugs = kept.filter((bug) => bug !== undefined);
  const fresh = sightings.filter(
    ({ finding, test }) => !bugs.some((bug) => covers(bug, finding, test)),
  );
  const added: Bug[] = [];
  for (const group of groupBy(fresh, kindOf)) {
    const { name, ...rest } = bugFor(group, tests);
    const bug = { name: freshBugName(name, [...bugs, ...added]), ...rest };
    added.push(bug);
    notes.push(`Added ${bug.name}: ${bug.reason}`);
  }
  return {
    kept,
    added,
    notes: [...notes, ...[...bugs, ...added].flatMap((bug) => openQuestion(bug, tests))],
  };
}

function withoutNames(bug: Bug, names: string[]): Bug {
  const without = (list?: string[]): string[] | undefined => {
    const rest = list?.filter((name) => !names.includes(name));
    return rest?.length ? rest : undefined;
  };
  return { ...bug, shownBy: without(bug.shownBy), flakyIn: without(bug.flakyIn) };
}

function withoutPassedTests(bug: Bug, tests: JudgedTest[], notes: string[]): Bug | undefined {
  const passed = checksOf(bug, tests).flatMap(({ name, hasPassed }) => (hasPassed ? name : []));
  if (passed.length === 0) return bug;
  const rest = withoutNames(bug, passed);
  notes.push(
    rest.shownBy
      ? `Changed ${bug.name}: it is no longer shown by "${passed.join('", "')}".`
      : `Removed ${bug.name}: it is fixed, as the tests that showed it pass.`,
  );
  return rest.shownBy && rest;
}

/** Takes from an entry that goes by symptoms the tests for which a narrower one can be written. */
function withoutSymptoms(bug: Bug, sightings: Sighting[], notes: string[]): Bug | undefined {
  const { name, causes, shownAs, shownBy = [], flakyIn = [], message, invariants, max } = bug;
  if (causes ?? shownAs) return bug;
  const isUnlimited = isWide(bug) || message === "^" || (invariants && !(message ?? max));
  const covered = sightings.filter(({ finding, test }) => covers(bug, finding, test));
  const replaced = [...shownBy, ...flakyIn].filter((listed) => {
    const own = covered.filter(({ test }) => namesTest(listed, test));
    const canNarrow =
      own.length > 0 && (isUnlimited || own.every(({ finding }) => finding.cause !== "unknown"));
    if (canNarrow) for (const sighting of own) sighting.heirOf ??= bug;
    return canNarrow;
  });
  if (replaced.length === 0) return bug;
  const rest = withoutNames(bug, replaced);
  const isLeft = rest.shownBy ?? rest.flakyIn;
  notes.push(
    `${isLeft ? "Changed" : "Removed"} ${name}: narrower entries now cover "${replaced.join('", "')}".`,
  );
  return isLeft && rest;
}

/** A bug's `max` counts its failures in one run, or its violations in one test. */
function mostAtOnce(sightings: Sighting[]): number {
  const groups = groupBy(sightings, ({ finding, test, report }) =>
    "invariant" in finding ? test : report,
  );
  return Math.max(0, ...groups.map(({ length }) => length));
}

function withRoomFor(bug: Bug, sightings: Sighting[], notes: string[]): Bug {
  const max =
    bug.max && mostAtOnce(sightings.filter(({ finding, test }) => covers(bug, finding, test)));
  if (!max || max <= (bug.max ?? 0)) return bug;
  notes.push(`Changed ${bug.name}: max is now ${max}.`);
  return { ...bug, max };
}

function textOf({ finding }: Sighting): string {
  return ("invariant" in finding ? finding.message : finding.reason) ?? "It failed.";
}

function patternFor(sighting: Sighting): string {
  const isOutput = sighting.test.scenario === commandScenario && !("invariant" in sighting.finding);
  return (isOutput ? patternOfOutput : patternOf)(textOf(sighting));
}

/** Sightings of one kind become one bug. */
function kindOf(sighting: Sighting): string {
  const { finding, test, heirOf } = sighting;
  if (finding.cause !== "unknown") return `${finding.cause}`;
  const where = "invariant" in finding ? finding.invariant : listedAs(test);
  return JSON.stringify([where, patternFor(sighting), heirOf?.name]);
}

function bugFor(group: [Sighting, ...Sighting[]], tests: JudgedTest[]): Bug {
  const [first] = group;
  const { finding, test } = first;
  const { cause = "unknown" } = finding;
  const heirOf = group.find((each) => each.heirOf)?.heirOf;
  const link = heirOf?.link ?? undefined;
  if (cause !== "unknown")
    return {
      name: cause,
      reason: heirOf?.reason ?? factsOfCause(cause).sentence,
      link,
      ...scopeOfCause(cause, group, tests),
    };
  const gist = textOf(first).replace(/\s+/g, " ").trim();
  return {
    name: heirOf?.name ?? ("invariant" in finding ? finding.invariant : test.name),
    reason: heirOf?.reason ?? (gist.length > 200 ? `${gist.slice(0, 200)}…` : gist || "It failed."),
    link,
    ...testsOf(group, tests),
    ...("invariant" in finding && { invariants: [finding.invariant], max: mostAtOnce(group) }),
    message: patternFor(first),
  };
}

function scopeOfCause(cause: Cause, group: Sighting[], tests: JudgedTest[]): Partial<Bug> {
  const { isRace, provokedBy } = factsOfCause(cause);
  if (!isRace) return { ...testsOf(group, tests), shownAs: [cause] };
  if (!provokedBy) return { causes: [cause] };
  const isProvoker = (test: Place): boolean => namesTest(provokedBy, test);
  const hasRun = tests.some(({ record }) => isProvoker(record) && record.ending === "ran");
  // If the test that forces this race does not show it, the provider has some other bug.
  return hasRun && !group.some(({ test }) => isProvoker(test))
    ? { flakyIn: [...new Set(group.map(({ test }) => listedAs(test)))], shownAs: [cause] }
    : { shownBy: [provokedBy], causes: [cause] };
}

/** Another seed has other cases, so an entry names the whole soak. */
function listedAs(test: Place): string {
  return test.scenario === soakScenario ? soakScenario : testId(test);
}

function testsOf(group: Sighting[], tests: JudgedTest[]): Pick<Bug, "shownBy" | "flakyIn"> {
  const lists: Pick<Bug, "shownBy" | "flakyIn"> = {};
  for (const own of groupBy(group, ({ test }) => listedAs(test))) {
    const id = listedAs(own[0].test);
    const runs = tests.filter(({ record }) => testId(record) === id && record.ending === "ran");
    const isAlways =
      id !== soakScenario &&
      new Set(own.map(({ test }) => test)).size >= runs.length &&
      !own[0].heirOf?.flakyIn;
    (lists[isAlways ? "shownBy" : "flakyIn"] ??= []).push(id);
  }
  return lists;
}

/** A bug's causes excuse any test, so say where the reports cannot show that it still lives. */
function openQuestion(bug: Bug, tests: JudgedTest[]): string[] {
  const { name, causes, shownBy } = bug;
  if (!causes || checksOf(bug, tests).length > 0) return [];
  return [
    shownBy
      ? `Not checked: ${name}. Give a report of "${shownBy[0]}" to see whether it is fixed.`
      : `Not checked: ${name}. No test shows it every time, so remove it yourself once it is fixed.`,
  ];
}
