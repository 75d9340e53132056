import semver from "semver";
import type { StackDescription } from "../../lib/stack/description.ts";
import { type Bug, describeBug, namesTest } from "../record/bugs.ts";
import { type Place, testId, type TestRecord } from "../record/record.ts";
import type { Needs, Test } from "./scenarios.ts";

type Stack = Pick<StackDescription, "subject" | "settings">;
type Skip = Pick<TestRecord, "reason" | "unsupported">;

export interface Skips {
  /** Why a spec cannot pass, by its ID. */
  unmetNeeds: Map<string, string>;
  /** The bugs whose tests are not to run. */
  skippedBugs: Bug[];
}

/** Why the selection leaves a test out. */
export function skipReason(test: Place, { unmetNeeds, skippedBugs }: Skips): string | undefined {
  const bug = skippedBugs.find(({ shownBy }) => shownBy?.some((name) => namesTest(name, test)));
  return unmetNeeds.get(testId(test)) ?? (bug && describeBug(bug));
}

export function reasonToSkip(
  test: Test,
  { selection, stack }: { selection: Skips; stack: Stack },
): Skip | undefined {
  const { subject, needs = {} } = test;
  if (subject !== "platform" && !stack.subject)
    return { reason: "The stack has no provider (until: platform)." };
  const reason = skipReason(test, selection);
  return reason ? { reason } : unmet(needs, stack);
}

function unmet(
  { core, featureGates = [], runtime }: Needs,
  { subject, settings }: Stack,
): Skip | undefined {
  const built = subject?.karpenterVersion ?? "";
  if (core && semver.valid(built) && semver.lt(built, semver.coerce(core) ?? built))
    return { reason: `The provider's core, ${built}, predates ${core}.`, unsupported: true };
  const off = featureGates.find((gate) => !(subject?.featureGates ?? settings.featureGates)[gate]);
  if (off) return { reason: `The ${off} gate is off. Give --feature-gates ${off}=true.` };
  return runtime && runtime !== settings.runtime
    ? { reason: `It needs --runtime ${runtime}.` }
    : undefined;
}
