import semver from "semver";
import type { Settings } from "../../lib/settings/index.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import type { TestResult } from "../record/results.ts";
import type { Test } from "./scenarios.ts";
import type { Selection } from "./selection.ts";

/** What a test needs of the stack. It is skipped, with the reason, on one that lacks any of it. */
export interface Needs {
  /** The oldest release of Karpenter core that has what it tests, such as v1.7.0. */
  core?: string;
  featureGates?: string[];
  runtime?: Settings["runtime"];
}

type Stack = Pick<StackDescription, "subject" | "settings">;
type Skip = Pick<TestResult, "reason" | "unsupported">;

export function reasonToSkip(
  { name, scenario, subject, needs = {} }: Test,
  { selection, stack }: { selection: Selection; stack: Stack },
): Skip | undefined {
  if (subject !== "platform" && !stack.subject)
    return { reason: "The stack has no provider (until: platform)." };
  const reason = selection.skips[name] ?? selection.skips[scenario];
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
