import { messageOf } from "../../lib/errors.ts";
import { suiteVersion } from "../../lib/toolchain/suite.ts";
import {
  evidenceFolder,
  type Findings,
  isPassing,
  type TestResult,
  type Violation,
} from "../record/results.ts";
import { ComparedProvider, type RunWithWorkers } from "./compared-provider.ts";
import { silent } from "./progress.ts";
import type { Test } from "./scenarios.ts";
import { canBeCopied } from "./workers.ts";
import { attribute, type Count, type Counts, needsAnotherRound } from "../judge/attribution.ts";
import { controlFor } from "./control.ts";

/** A test's failure, or the breaking of one invariant during it. */
interface Problem {
  test: string;
  invariant?: Violation["invariant"];
}

type Rounds = Record<keyof Counts, Findings[]>;

function isNewFailure({ outcome, fault }: TestResult): boolean {
  return outcome === "failed" && fault === "provider";
}

function isNewViolation({ expected, fault }: Violation): boolean {
  return !expected && fault === "provider";
}

/** A round counts if the test ran to a pass or to a failure of its provider's. */
function countIn(rounds: Findings[], { test, invariant }: Problem): Count {
  const answers = rounds.flatMap(({ tests, violations, error }) => {
    const result = tests.find(({ name }) => name === test);
    if (error || !result || !(isPassing(result) || isNewFailure(result))) return [];
    return invariant
      ? violations.some((each) => each.test === test && each.invariant === invariant)
      : isNewFailure(result);
  });
  return { failed: answers.filter(Boolean).length, of: answers.length };
}

function countsOf({ provider, control }: Rounds, problem: Problem): Counts {
  return { provider: countIn(provider, problem), control: countIn(control, problem) };
}

/** Reruns each new failure and violation on the provider and on the control in turn, and says whose it is. */
export async function withBlame(
  findings: Findings,
  tests: Test[],
  run: RunWithWorkers,
): Promise<Findings & { control?: { differences: string[] } }> {
  const { stack, workers, signal, progress } = run;
  const { settings, subject } = stack;
  const problems: Problem[] = [
    ...findings.tests.filter(isNewFailure).map(({ name }) => ({ test: name })),
    ...findings.violations
      .filter(isNewViolation)
      .map(({ test = "", invariant }) => ({ test, invariant })),
  ];
  if (problems.length === 0 || !subject) return findings;

  const control = await controlFor(subject, run);
  const rerun = (folder: string): RunWithWorkers => ({
    ...run,
    progress: silent,
    evidence: { root: stack.folder, path: `${evidenceFolder}/${folder}` },
  });
  const contenders = {
    provider: new ComparedProvider(rerun("rerun"), () =>
      canBeCopied(stack) ? workers.startFresh(signal) : Promise.resolve(stack),
    ),
    control: new ComparedProvider({ ...rerun("control"), selection: control.selection }, () =>
      workers.startWith("control", control.settings, control.provider, signal),
    ),
  };
  const rounds: Rounds = { provider: [], control: [] };
  let trouble = "";
  try {
    await contenders.control.prepare();
    for (let round = 1; ; round++) {
      const open = problems.filter((each) => needsAnotherRound(countsOf(rounds, each), round - 1));
      const chosen = tests.filter(({ name }) => open.some(({ test }) => test === name));
      if (chosen.length === 0) break;
      progress.notice(
        `Blame, round ${round}: ${chosen.length} test(s) on the provider, then on the control`,
      );
      for (const side of ["provider", "control"] as const)
        rounds[side].push(await contenders[side].runRound(chosen, round));
    }
  } catch (error) {
    signal.throwIfAborted();
    trouble = ` ${messageOf(error)}`;
  }

  const suite = settings.coreDir ?? suiteVersion(settings, subject);
  const blamed = <T extends TestResult | Violation>(each: T, problem: Problem): T => {
    const isSpec = each.scenario === "core" && !problem.invariant;
    const origin = isSpec
      ? { spec: problem.test, suite, core: subject.karpenterVersion }
      : undefined;
    const found = attribute(
      countsOf(rounds, problem),
      problem.invariant ? "violation" : "test",
      origin,
    );
    return { ...each, ...found, blameReason: `${found.blameReason}${trouble}` };
  };
  return {
    ...findings,
    tests: findings.tests.map((test) =>
      isNewFailure(test) ? blamed(test, { test: test.name }) : test,
    ),
    violations: findings.violations.map((each) =>
      isNewViolation(each)
        ? blamed(each, { test: each.test ?? "", invariant: each.invariant })
        : each,
    ),
    control: { differences: control.differences },
  };
}
