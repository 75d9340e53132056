import { shardOf } from "../../lib/settings/index.ts";
import type { StackDescription, Subject } from "../../lib/stack/description.ts";
import { suiteVersion, suiteWarnings } from "../../lib/toolchain/suite.ts";
import { declaredVersions } from "../observe/versions.ts";
import { factsOfCause } from "../record/causes.ts";
import { platformOnly, type Report } from "../record/report.ts";
import type { Judgement, TestResult } from "../record/results.ts";
import type { Selection } from "../run/selection.ts";
import { historyInBrief } from "./history.ts";
import { stepsInBrief } from "./soak.ts";

/** The report of a run that has yet to find anything. */
export function newReport(
  description: Pick<StackDescription, "stack" | "settings" | "subject" | "isExistingCluster">,
  selection?: Selection,
): Report {
  const { stack, settings, subject = platformOnly } = description;
  const hasCore = Boolean(selection?.core);
  const warnings = [...subject.warnings, ...(hasCore ? suiteWarnings(settings, subject) : [])];
  const source = settings.coreDir ?? suiteVersion(settings, subject);
  return {
    formatVersion: 1,
    verdict: "error",
    fault: "rig",
    subject: { ...subject, warnings },
    upgradeFrom: selection?.upgradeFrom?.subject,
    versions: declaredVersions(description),
    stack,
    startedAt: new Date().toISOString(),
    suite: hasCore ? `${settings.suite} of ${source}` : undefined,
    shard: shardOf(settings),
    selection: selection && { ...selection.summary, ran: hasCore ? 0 : undefined },
    warnings: selection?.warnings,
    tests: [],
    violations: [],
    timings: { upSeconds: null, testSeconds: null, destroySeconds: null },
    record: { tests: [], errors: [], bugs: selection?.bugs ?? [], earlier: selection?.baseline },
  };
}

/** What tells one build of a provider from another. */
export function identityOf({ commit, sha256 }: Pick<Subject, "commit" | "sha256">): string[] {
  return [
    commit ? [`commit ${commit}`] : [],
    sha256 ? [`sha256 ${sha256.slice(0, 12)}`] : [],
  ].flat();
}

/** The first line of every report: the verdict, and what it is a verdict on. */
export function headline({ verdict, subject }: Report): string {
  const facts = [`Karpenter ${subject.karpenterVersion}`, ...identityOf(subject)];
  const what = subject.selfTest ? `self-test of ${subject.name}` : subject.name;
  return `${verdict.toUpperCase()}: ${what} (${facts.join(", ")})`;
}

/** Its outcome, unless its own checks passed while an invariant broke. */
export function outcomeWord({ outcome, broke }: TestResult): string {
  if (outcome !== "passed" || !broke) return outcome;
  return broke.areKnown ? "known-violation" : "violated";
}

/** The cause in one sentence, if it is the provider's. */
export function causeLine({ cause, fault }: Judgement): string | undefined {
  return cause && fault === "provider"
    ? `Cause: ${cause}. ${factsOfCause(cause).sentence}`
    : undefined;
}

export function tally({ tests, violations }: Report): string {
  const words = tests.map(outcomeWord);
  const counts = [...new Set(["passed", "failed", ...words])].map(
    (word) => `${words.filter((each) => each === word).length} ${word}`,
  );
  const excused = violations.filter(({ expected }) => expected).length;
  return [
    ...counts,
    `${violations.length} ${violations.length === 1 ? "violation" : "violations"}${excused > 0 ? ` (${excused} excused)` : ""}`,
  ].join(", ");
}

export function titleOf({ name, round }: Pick<TestResult, "name" | "round">): string {
  return round ? `${name} (round ${round})` : name;
}

/** A few words for a table. */
export function notesOn(test: TestResult): string {
  const { blame, change, vacuous, outcome, reason, bug, broke, cause = "unknown" } = test;
  return [
    ["skipped", "not-run"].includes(outcome) && reason,
    bug && `known bug ${bug}`,
    cause !== "unknown" && `cause: ${cause}`,
    broke && `broke ${broke.invariants.join(" and ")}`,
    blame && `blame: ${blame}`,
    change,
    vacuous && "vacuous",
  ]
    .filter(Boolean)
    .join(", ");
}

/** All that the report has to say of one test. */
export function detailOf(test: TestResult): string {
  const {
    reason,
    expected,
    vacuous,
    blame,
    blameReason,
    stalls = [],
    seed,
    reproduce,
    evidence,
  } = test;
  const shown = 5;
  return [
    reason,
    expected !== reason && expected,
    test.excess,
    vacuous,
    blame && `Blame: ${blame}. ${blameReason ?? ""}`,
    ...stalls
      .slice(0, shown)
      .map(({ name, step, detail }) => `${name} stalled at ${step}: ${detail}`),
    stalls.length > shown && `… and ${stalls.length - shown} more stalls in report.json`,
    ...(test.events ?? []).map((event) => `Karpenter says: ${event}`),
    test.repeatedError && `The provider kept logging: ${test.repeatedError}`,
    (test.cause !== "unknown" || historyInBrief(test.history)) && causeLine(test),
    historyInBrief(test.history),
    stepsInBrief(test),
    reproduce && seed && `Seed: ${seed}`,
    reproduce && `Reproduce: ${reproduce}`,
    evidence && `Evidence: ${evidence}`,
  ]
    .filter(Boolean)
    .join("\n");
}
