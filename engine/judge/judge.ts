// The one function from a record to a verdict. It needs no cluster, no process and no file.
import { RigError } from "../../lib/errors.ts";
import type { Subject } from "../../lib/stack/description.ts";
import { factsOfCause } from "../record/causes.ts";
import {
  type RunError,
  runErrorOf,
  type Stake,
  testId,
  type TestRecord,
} from "../record/record.ts";
import { type BugStatus, platformOnly, type Report, type SavedRun } from "../record/report.ts";
import { isFailing, isPassing, type TestResult } from "../record/results.ts";
import type { Sighting } from "../record/soak.ts";
import { versionDifferences } from "../record/versions.ts";
import { compare, compared, type Measured } from "./baseline.ts";
import { withBlame } from "./blame.ts";
import { isSpoiled, withExcuses } from "./expectations.ts";
import { failingWhereLost, featuresIn } from "./features.ts";
import {
  findingsOf,
  isEvidence,
  type JudgedTest,
  judgeTest,
  withDoubtsSettled,
} from "./findings.ts";
import { culpritIn, shortfall, verdictOf } from "./verdict.ts";

export function judge(run: SavedRun & Partial<Report>): Report {
  const { record, subject, selection, ...header } = run;
  const earlier =
    record.earlier &&
    measured(record.earlier.subject, withDoubtsSettled(record.earlier.tests.map(judgeTest)));
  const found = record.tests.map(judgeTest);
  const {
    bugs,
    errors: mistakes,
    ...excused
  } = excusing(earlier ? failingWhereLost(found, earlier) : found, run);
  const settled = withDoubtsSettled(excused.tests);
  const tests = record.reruns ? withBlame(settled, record.reruns, subject) : settled;

  const errors = [...record.errors, ...mistakes];
  const culprit = culpritIn(tests, errors);
  const lack = culprit ? undefined : shortfall(tests, subject.name !== platformOnly.name);
  const now = measured(subject, tests);
  const otherVersions = versionDifferences(record.earlier?.versions, run.versions);
  const comparison = earlier
    ? { ...compare(earlier, now), ...(otherVersions.length > 0 && { otherVersions }) }
    : run.comparison;
  const specs = now.tests.filter(
    (test) => test.scenario === "core" && (isPassing(test) || isFailing(test)),
  );
  return {
    ...{ formatVersion: run.formatVersion, verdict: "error", subject },
    ...header,
    ...verdictOf(culprit ?? (lack ? "rig" : undefined)),
    error: [...new Set(errors.map(({ message }) => message))].join("\n") || lack,
    selection: selection && {
      ...selection,
      ran: selection.total && new Set(specs.map(testId)).size,
    },
    tests: compared(now.tests, earlier?.tests),
    violations: now.violations,
    bugs,
    comparison,
    features: featuresIn(now, comparison?.lostFeatures),
    scale: now.scales.at(-1),
    record,
  };
}

/** A pattern of the user's may turn out to be bad input only now. */
function excusing(
  tests: JudgedTest[],
  { record }: SavedRun,
): { tests: JudgedTest[]; bugs: BugStatus[]; errors: RunError[] } {
  try {
    return { ...withExcuses(tests, record.bugs), errors: [] };
  } catch (error) {
    if (!(error instanceof RigError)) throw error;
    const shards = new Set(tests.map((test) => test.record.shard));
    return {
      tests,
      bugs: [],
      errors: [...shards].map((shard) => ({ ...runErrorOf(error), shard })),
    };
  }
}

function measured(subject: Subject, tests: JudgedTest[]): Measured {
  return {
    subject,
    tests: tests.map(withWhatItBroke),
    violations: tests.flatMap(({ violations }) => violations),
    scales: tests.flatMap(({ record }) => record.scale ?? []),
  };
}

function withWhatItBroke({ result, violations }: JudgedTest): TestResult {
  if (violations.length === 0) return result;
  const invariants = [...new Set(violations.map(({ invariant }) => invariant))];
  return { ...result, broke: { invariants, areKnown: violations.every(({ bug }) => bug) } };
}

/** The report of a run that is still going on. It cannot be taken for a pass. */
export function unfinished(run: SavedRun, message: string): Report {
  const errors = [...run.record.errors, { fault: "rig", message, isInterim: true } as const];
  return judge({ ...run, record: { ...run.record, errors } });
}

/** The report of a run that this error ended. */
export function withError(run: SavedRun, error: unknown): Report {
  const errors = [...run.record.errors.filter(({ isInterim }) => !isInterim), runErrorOf(error)];
  return judge({ ...run, record: { ...run.record, errors } });
}

/** The run's other tests and this one, as they would be judged if it ended with this record. */
function withOneMore(run: SavedRun, candidate: TestRecord): [own: JudgedTest, JudgedTest[]] {
  const others = run.record.tests.filter((each) => each !== candidate && each.ending !== "not-run");
  const { tests } = excusing([...others, candidate].map(judgeTest), run);
  return [tests.pop() as JudgedTest, tests];
}

/** What it would mean for a run if one more test ended with this record. */
export function stakeOf(run: SavedRun, candidate: TestRecord): Stake {
  const [own, others] = withOneMore(run, candidate);
  // The earlier provider of an upgrade gets time on a busy host, and none to collect a leak.
  if (own.result.isEarliers) return "already-red";
  if (findingsOf(own).every(({ bug }) => bug)) return "excused";
  return [...others.flatMap(findingsOf), ...own.violations].some(isEvidence)
    ? "already-red"
    : "decisive";
}

/** Whether a test that ended with this record has shown nothing, and nothing else is against it. */
export function showedNothing(run: SavedRun, candidate: TestRecord): boolean {
  const [own] = withOneMore(run, candidate);
  const { isEarliers, cause = "unknown" } = own.result;
  const isChance = isEarliers ? factsOfCause(cause).isRace : isSpoiled(own.result, run.record.bugs);
  return findingsOf(own).every(({ bug }) => bug) && Boolean(isChance);
}

/** What went wrong in one more test, the first harm first. */
export function sightingsIn(run: SavedRun, candidate: TestRecord): Sighting[] {
  const [{ result, violations }] = withOneMore(run, candidate);
  const repeatsViolation = candidate.errors[0]?.kind === "violation";
  return [...violations, ...(result.fault && !repeatsViolation ? [result] : [])].map((finding) => {
    const { bug, doubt, cause = "unknown" } = finding;
    const fault = (!bug && doubt && !doubt.unlessRed ? doubt.fault : finding.fault) ?? "rig";
    const what = "invariant" in finding ? finding.invariant : candidate.errors[0]?.kind;
    const own = cause === "unknown" ? `unknown-${what}` : cause;
    return {
      kind: fault === "provider" ? own : `${fault}-${what}`,
      fault,
      isExcused: Boolean(bug),
    };
  });
}
