import semver from "semver";
import type { Settings } from "../../lib/settings/index.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import type { TestResult } from "../results.ts";

/** What a test needs of the stack. It is skipped, with the reason, on one that lacks any of it. */
export interface Needs {
  /** The oldest release of Karpenter core that has what it tests, such as v1.7.0. */
  core?: string;
  featureGates?: string[];
  runtime?: Settings["runtime"];
}

export function unmet(
  { core, featureGates = [], runtime }: Needs,
  { subject, settings }: Pick<StackDescription, "subject" | "settings">,
): Pick<TestResult, "reason" | "unsupported"> | undefined {
  const built = subject?.karpenterVersion ?? "";
  if (core && semver.valid(built) && semver.lt(built, semver.coerce(core) ?? built))
    return { reason: `The provider's core, ${built}, predates ${core}.`, unsupported: true };
  const off = featureGates.find((gate) => !(subject?.featureGates ?? settings.featureGates)[gate]);
  if (off) return { reason: `The ${off} gate is off. Give --feature-gates ${off}=true.` };
  return runtime && runtime !== settings.runtime
    ? { reason: `It needs --runtime ${runtime}.` }
    : undefined;
}
